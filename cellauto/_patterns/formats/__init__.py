"""Pattern file formats. A reader gives raw cells and the rule as text; it applies no rule.

Each format is a module that meets the `Format` protocol: `rle`, `macrocell`, `life`, `plaintext`,
`mcell`, `dblife`, `apgcode`, `npy` and `png`. The other modules are what they share:

- `sniffing` tells the text formats apart by their signatures, and `guessing` by their rows.
- `lines` splits text into lines, and keeps extra values in comments.
- `runs` reads and writes run-length text.
- `layout`, `pictures`, `lists` and `rows` read the pictures and lists of coordinates that people
  type or export, which follow no standard.
"""
