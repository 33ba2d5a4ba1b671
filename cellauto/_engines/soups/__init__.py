"""Running small soups and counting their ash, in one compiled kernel: two states, range 1.

A soup is stepped eight generations at a time, in the `simd` engine's tiles, which are small squares
of bit-packed cells. Once its population has been periodic for a while, the kernel tries to prove
that it has settled:

1. The live cells are sorted into groups that lie too far apart to share a neighbour.
2. Each group is run alone. One that comes back, moved or not, is a *cluster*. One that does not
   is joined to what lies round it, and tried again.
3. Each cluster gets a bounding box that slides along with it. If no two boxes ever come near each
   other, the soup has settled. If they do, it runs on.
4. A cluster may hold several objects, as a bi-block holds two blocks. It is split into the
   smallest parts that do alone just what they do together, and each gets its apgcode.

Two things make this fast. The results of steps 2 and 4 are cached by shape, so the millionth block
costs one hash. And a spaceship that has left the soup is taken off the grid, since stepping escaped
gliders would otherwise be most of the work.

    counting       the entry from Python: allocates the arrays, and reads the results
    kernel         the loop over soups, and over one soup's generations
    fates          how a soup can end, and the limits at which it is given up
    tile_buffers   a small world that a kernel can fill, step and read
    groups         step 1
    shapes         running a group alone, and the cache
    ash            steps 2 and 3; the ships that escape a soup that never settles
    boxes          the sliding boxes of step 3
    parts          the splitting of step 4
    apgcodes       the codes of step 4
    removed_ships  taking spaceships off the grid

A kernel can allocate nothing and checks no index, so all its memory comes in named tuples of
arrays. A list of cells is an array [cell, (x, y)], sorted by y and then by x. `_objects` does the
four steps in plain Python for any rule, and is what this kernel is tested against.
"""
