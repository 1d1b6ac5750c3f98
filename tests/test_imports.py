"""No module imports itself by way of others, even inside a function."""

from graphlib import TopologicalSorter

import grimp


def test_there_is_no_import_cycle():
    graph = grimp.build_graph("scoreviz", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    order = list(TopologicalSorter(imports).static_order())  # a CycleError names the cycle
    assert order.index("scoreviz.core.errors") < order.index("scoreviz.app.cli")
