inputs:
  - The hinge is really very easy to fit.
  - We simply ship the crate on Monday.
  - Every gasket is inspected twice.
harness: {runtime: python, entry: harness.py}
metrics:
  - {name: words kept, expect: 0.85, tolerance: 0.05}
  - {name: words invented, expect: 0}
