name: roman
description: Writes a whole number in Roman numerals.
cannot: It takes only 1 to 3999.
price: 0.50
runtime: node
entry: main.mjs
