suite:
  files: [roman.test.mjs]
  tests: [adds, subtracts, refusesZero]
