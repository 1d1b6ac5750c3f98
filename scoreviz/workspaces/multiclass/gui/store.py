"""The store of Three classes. Every scene is solved at once."""

from PySide6.QtCore import QObject

from scoreviz.gui.store import Store
from scoreviz.model.multiclass.analysis import ClassAnalysis, analyze_classes
from scoreviz.model.multiclass.scene import ClassScene


class ClassStore(Store[ClassScene, ClassAnalysis]):
    def __init__(self, scene: ClassScene, parent: QObject) -> None:
        super().__init__(scene, analyze_classes(scene), "classes", parent)

    def edit(self, gesture: object = None, **options: object) -> None:
        """Change some options. Bad ones raise InputError and leave the scene as it was."""
        self.replace(self.scene.changed(**options), gesture)

    def solve_at_once(self, scene: ClassScene) -> ClassAnalysis:
        return analyze_classes(scene)
