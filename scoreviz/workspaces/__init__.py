"""The workspaces, one folder each. They never import each other.

Each has these files. The check has no scene_kind.py, and keeps its findings in report/.

__init__.py       ENTRY, its line in the list of app/workspaces.py
scene_kind.py     KIND, with which its scenes are read, solved, drawn and listed
api.py            its Python function
command.py        its command
findings.py       what it says about a scene
plots/            its plots, each registered in plots/registry.py
figure.py         those plots as a figure to export
lesson.py         SUBJECT, what a lesson can ask in it
gui/workspace.py  WORKSPACE, its tab
"""
