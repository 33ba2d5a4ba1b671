"""Finding the objects that live in a rule, by running Catagolue's soups and counting their ash.

Ash is what is left when a soup has settled. `running` runs some soups, in the soup kernel or
through `any_rule`, and gives a `Haul` of counts. `one_rule` adds hauls up into the `results` of a
search. `many_rules` reduces each rule's haul to one row, with the outcome of `conway`'s test.
"""
