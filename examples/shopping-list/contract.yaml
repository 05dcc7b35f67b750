page:
  - name: two columns on a laptop
    width: 1280
    steps:
      - {select: h1, text: Shopping list, style: {color: "rgb(0, 128, 128)"}}
      - {select: form, left_of: ul}
  - name: one column on a phone
    width: 390
    steps:
      - {select: form, above: ul}
      - {fits: true}
  - name: adding an item
    steps:
      - {type: input, text: tea}
      - {click: button}
      - {select: li, count: 1, text: tea}
      - {select: input, text: ""}
