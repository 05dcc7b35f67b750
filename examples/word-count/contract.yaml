limits: {time: 5s, memory: 256MiB, output: 1MiB}
cases:
  - {name: two words, input: "a b", output: "2"}
  - name: several lines
    input: |
      one two
      three
    output: "3"
  - {name: empty, input: "", output: "0", compare: number, hidden: true}
