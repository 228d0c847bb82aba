import graphlib

import grimp

import eegleak


def test_no_file_imports_itself_by_way_of_others():
    """Imports inside functions and for the type checker count too."""
    graph = grimp.build_graph("eegleak", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100


def test_every_public_name_is_where_the_list_says():
    for name in eegleak.__all__:
        assert getattr(eegleak, name).__name__ == name
