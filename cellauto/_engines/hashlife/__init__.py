"""Bill Gosper's HashLife.

The plane is a quadtree: a square, or *node*, is made of four children of half its side, down to
small squares of cells called *leaves*. Nodes are hashed, so equal squares are one node however
often they occur, in space or in time.

Nothing travels faster than a cell a generation. So a square alone decides the future of its middle
half, for a quarter of its side in generations. That future is the node's *result*, and it is worked
out from thirteen smaller ones:

1. The node holds nine overlapping squares of half its side. Their results tile the middle three
   quarters of the node, after half of those generations.
2. Those nine results make four overlapping squares. Their results tile the middle half of the
   node, after all of those generations.

For a shorter leap, step 1 takes just the middle of each of the nine squares, and no time passes in
it. Each result is remembered in its node. A pattern that repeats itself therefore meets few new
squares, and can leap ahead by any power of two. When memory runs short, the nodes that the pattern
no longer leads to are collected as garbage.

    engine         which jobs it takes
    world          the root and its place on the plane; converting to and from patterns
    leap_kernel    working out a result, as above
    leaves         how a rule's leaves hold their cells
    leaf_kernels   stepping leaves, where the recursion ends
    tables         when the hash tables grow, and when garbage is collected
    table_kernels  the layout of those tables; finding entries, and collecting garbage
"""
