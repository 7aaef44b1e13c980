"""`evoframe plugins`."""

from evoframe.registry import KINDS, Registry


def test_it_lists_every_component_under_its_kind(command):
    result, registry = command("plugins"), Registry()
    assert result.status == 0
    sections = result.out.strip().split("\n\n")
    for section, (kind, row) in zip(sections, KINDS.items(), strict=True):
        assert section.startswith(f"{kind}  hook {row.hook}")
        assert all(f"\n  {name}  from " in section for name in registry.components(kind))


def test_a_kind_is_singular_or_plural_and_a_wrong_one_gets_the_choices(command):
    assert command("plugins", "fitness").out == command("plugins", "fitnesses").out != command("plugins").out
    result = command("plugins", "mutashion")
    assert result.status == 2
    assert 'Did you mean "mutation"?' in result.err


def test_it_shows_options_with_inherited_help_and_text_as_written(plugin, command):
    plugin('''
        from typing import Literal
        from pydantic import Field

        class Base(Mutation):
            rate: float = Field(0.5, ge=0, lt=1)
            """The chance."""

        class Mine(Base):
            """Keeps [bold]brackets[/bold] :smile:."""
            name = "mine"
            rate: float = Field(0.9, ge=0, lt=1)
            side: Literal["in", "out"]
            then: OneOrMore[Mutation] = default([{"use": "flip", "rate": 1}])
            def mutate(self, genome, rng): return genome

        @hookimpl
        def evoframe_mutations(): return [Mine]
    ''')
    listing = command("plugins", "mutation", "--plugin", "mine.py").out.partition("  mine  from mine.py")[2]
    assert [line.strip() for line in listing.strip().splitlines()] == [
        "Keeps [bold]brackets[/bold] :smile:.",
        'side  ("in", "out", required)',
        'then = [{ use = "flip", rate = 1 }]  (list of mutation)',
        "rate = 0.9  (number >= 0, < 1)  The chance.",
    ]
