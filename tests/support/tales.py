"""An invented tale in the manner of an old novel."""

_SCENES = (
    "{0}曰：“吾欲取荆州，汝以为何如？”",
    "是夜，众皆散去，独留{0}议事。",
    "{0}闻之，乃引兵而还。",
    "门吏入报，说{0}要来相见。",
    "遂遣{0}往救之。",
)


def tale(name, chapters=40):
    """Distinct sentences, in each of which the name occurs."""
    return [
        f"{scene.format(name)[:-1]}{'○' * chapter}{scene[-1]}"
        for chapter in range(chapters)
        for scene in _SCENES
    ]
