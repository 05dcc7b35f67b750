#!/bin/sh
# Compiles C# with the SDK's own compiler and no MSBuild, which is slow and runs what a project tells it to. The arguments are the compiler's.
set -eu
runtime=$(dotnet --list-runtimes | sed -n 's/^Microsoft.NETCore.App \([^ ]*\) \[\(.*\)\]$/\2\/\1/p' | tail -n 1)
sdk=$(dotnet --list-sdks | sed 's/^\([^ ]*\) \[\(.*\)\]$/\2\/\1/' | tail -n 1)
for pack in "$sdk"/../../packs/Microsoft.NETCore.App.Ref/*/ref/*; do :; done
printf -- '-r:"%s"\n' "$pack"/*.dll >/tmp/references
printf 'global using System%s;\n' '' .IO .Linq .Collections.Generic .Threading .Threading.Tasks >/tmp/usings.cs
dotnet "$sdk/Roslyn/bincore/csc.dll" -nologo -optimize -nullable -warn:0 -out:/tmp/out/main.dll @/tmp/references /tmp/usings.cs "$@"
printf '{"runtimeOptions": {"framework": {"name": "Microsoft.NETCore.App", "version": "%s"}}}' "${runtime##*/}" >/tmp/out/main.runtimeconfig.json
if [ -d /packages ]; then
  cp -R /packages/lib/. /tmp/out
fi
