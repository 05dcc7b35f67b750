// Parses source files, and runs none. It reads one question on standard input, and writes what it found in each file.
import { readFileSync } from "node:fs";
import { Language, Parser } from "/grammars/web-tree-sitter.mjs";

/** @typedef {import("web-tree-sitter").Node} Node */
/** @typedef {{node: Node, field: string | null, place: number, named: number}} Step */
/** @typedef {{error: number, places: Map<string, Set<string>>, code: string}} Findings */

/** @type {{files: {grammar: string, scripts: boolean, text: string}[], names: string[], texts: string[]}} */
const question = JSON.parse(readFileSync(0, "utf8"));
const wanted = new Set(question.names);
const longest = Math.max(0, ...question.names.map((name) => name.length)) + 4;
const [trailLength, mostTrails, glance] = [7, 200, 40];

await Parser.init({
  // A grammar's scanner may call these two functions of the C library, which the runtime lacks.
  async instantiateWasm(imports, done) {
    const { instance, module } = await WebAssembly.instantiate(readFileSync("/grammars/web-tree-sitter.wasm"), imports);
    Object.assign(imports.env, { toupper: instance.exports.towupper, tolower: instance.exports.towlower });
    done(instance, module);
  },
});
const parser = new Parser();
const grammars = {};

/** @type {(node: Node) => boolean} */
const isComment = (node) => node.isNamed && /comment|^haddock$|^pod$|^xml_doc$|^marginalia$/.test(node.type);

/** @type {(node: Node) => boolean} */
const isScript = (node) =>
  node.type === "frontmatter_js_block" ||
  (node.type === "raw_text" && node.parent.type === "script_element" && !/\btype=(?!["']?(module|text\/javascript))/.test(node.parent.firstChild.text));

/**
 * Writes a step as field:type(word)#place, where the word is the node's first, and the place is among its parent's named children.
 * @type {(text: string, step: Step) => string}
 */
function describe(text, { node, field, place }) {
  const word = /[\w-]+/.exec(text.slice(node.startIndex, Math.min(node.endIndex, node.startIndex + glance)))?.[0] ?? "";
  return `${field ?? ""}:${node.isNamed ? node.type : "token"}(${word})#${place}`;
}

/**
 * Adds what a text holds to the findings, and returns the scripts inside it, each with its first line.
 * @type {(found: Findings, grammar: string, text: string, line: number, scripts: boolean) => Promise<[string, number][]>}
 */
async function read(found, grammar, text, line, scripts) {
  parser.setLanguage((grammars[grammar] ??= await Language.load(`/grammars/${grammar}.wasm`)));
  const tree = parser.parse(text);
  const [cursor, trail, inner] = [tree.walk(), [], []];
  let kept = 0;
  for (let more = true; more; ) {
    const [node, parent] = [cursor.currentNode, trail.at(-1)];
    const [comment, script] = [isComment(node), scripts && isScript(node)];
    trail.push({ node, field: cursor.currentFieldName, place: parent?.named ?? 0, named: 0 });
    if (parent && node.isNamed && !comment) parent.named++;
    if (node.isError || node.isMissing) found.error ||= line + node.startPosition.row;
    if (script) inner.push([node.text, line + node.startPosition.row]);
    if (comment || script) {
      found.code += `${text.slice(kept, node.startIndex)} `;
      kept = node.endIndex;
    } else if (node.endIndex - node.startIndex <= longest) {
      const name = node.text.trim().replace(/^["'<`:]|["'>`]$/g, "");
      if (wanted.has(name)) {
        const trails = found.places.get(name) ?? found.places.set(name, new Set()).get(name);
        if (trails.size < mostTrails) trails.add(trail.slice(-trailLength).map((step) => describe(text, step)).join(" "));
      }
    }
    if (!comment && cursor.gotoFirstChild()) continue;
    for (trail.pop(); more && !cursor.gotoNextSibling(); trail.pop()) more = cursor.gotoParent();
  }
  found.code += `${text.slice(kept)}\n`;
  if (tree.rootNode.hasError) found.error ||= line;
  tree.delete();
  return inner;
}

const answers = [];
for (const file of question.files) {
  /** @type {Findings} */
  const found = { error: 0, places: new Map(), code: "" };
  for (const [script, line] of await read(found, file.grammar, file.text, 1, file.scripts)) await read(found, "typescript", script, line, false);
  answers.push({
    error: found.error,
    places: Object.fromEntries([...found.places].map(([name, trails]) => [name, [...trails]])),
    texts: question.texts.filter((piece) => found.code.includes(piece)),
  });
}
process.stdout.write(JSON.stringify(answers));
