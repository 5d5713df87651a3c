"""Refuse files that import each other in a circle, be it inside functions or only for types.

import-linter's own contract compares siblings, and so misses a circle through an `__init__.py`.
"""

import sys
from graphlib import CycleError, TopologicalSorter

import grimp

graph = grimp.build_graph("postagger", cache_dir=None)
imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
circles = []
while True:
    try:
        TopologicalSorter(imports).prepare()
        break
    except CycleError as error:
        circle = error.args[1][::-1]
        imports[circle[0]].remove(circle[1])  # to find the next
        circles.append(f"Import circle: {' -> '.join(circle)}")
sys.exit("\n".join(circles) or None)
