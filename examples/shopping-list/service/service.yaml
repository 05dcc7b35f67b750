name: shopping-list
description: A page that keeps a shopping list.
cannot: It forgets the list when the page is closed.
price: 0.50
runtime: page
entry: index.html
packages:
  - {name: jquery, version: 3.7.1}
