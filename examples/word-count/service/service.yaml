name: word-count
version: 1
description: Counts the words in a text.
cannot: It does not split languages that are written without spaces.
price: 0.50
runtime: python
entry: main.py
