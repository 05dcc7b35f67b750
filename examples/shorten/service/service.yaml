name: shorten
description: Shortens an English text by leaving out its filler words.
cannot: It does not rephrase, and it knows only a short list of fillers.
price: 0.60
runtime: starlark
entry: main.star
