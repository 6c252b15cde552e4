"""A small English-French grammar, which knows the English word behind each French one.

The lists are model-written, and avoid what would need more rules: no English word that can follow "a" starts with a
vowel, and no French one that can follow "le". No word has an accent, so a model that strips them still writes French.
"""

import random
from dataclasses import dataclass

from vitrail.model.corpora.corpus import Pair

type Entries = list[list[str]]

SHORTEST = 4  # words: "He has a car."


def _entries(*listings: str) -> Entries:
    return [entry.split() for listing in listings for entry in listing.split(",")]


# A noun is followed by its gender.
_ANIMALS = _entries(
    "cat chat m, dog chien m, horse cheval m, rabbit lapin m, wolf loup m, fox renard m, monkey singe m, duck canard m",
    "cow vache f, mouse souris f, hen poule f, turtle tortue f, giraffe girafe f, frog grenouille f, whale baleine f",
    "fly mouche f",
)
_THINGS = _entries(
    "book livre m, ball ballon m, truck camion m, boat bateau m, hat chapeau m, bag sac m, pen stylo m, bed lit m",
    "coat manteau m, basket panier m, car voiture f, house maison f, chair chaise f, pear poire f, flower fleur f",
    "cup tasse f, dress robe f, shirt chemise f, bottle bouteille f, lamp lampe f",
)
# A word that agrees has its masculine form, then its feminine one.
_DETERMINERS = _entries("the le la, a un une, my mon ma, this ce cette")
_BEFORE_THE_NOUN = _entries("small petit petite, big grand grande, pretty joli jolie, beautiful beau belle")
_COLOURS = _entries(
    "red rouge rouge, blue bleu bleue, green vert verte, black noir noire, white blanc blanche, grey gris grise",
    "yellow jaune jaune, pink rose rose",
)
_MOODS = _entries("happy heureux heureuse, sad triste triste, shy timide timide, lazy paresseux paresseuse")
_QUALITIES = _entries("heavy lourd lourde, dirty sale sale, round rond ronde, damp humide humide")
_PRONOUNS = _entries("he il, she elle")
_VERBS = _entries(
    "has a, sees voit, finds trouve, likes aime, wants veut, draws dessine, hides cache, pushes pousse",
    "watches regarde, washes lave, touches touche, takes prend",
)
_PREPOSITIONS = _entries("on sur, under sous")
_CONJUNCTIONS = _entries("and et, but mais, when quand, or ou")


@dataclass(frozen=True)
class Phrase:
    english: tuple[str, ...]
    french: tuple[str, ...]
    links: tuple[int, ...] = (0,)  # for each French word, the place of the English word that it translates

    def __add__(self, other: Phrase) -> Phrase:
        moved = tuple(len(self.english) + link for link in other.links)
        return Phrase(self.english + other.english, self.french + other.french, self.links + moved)

    @property
    def pair(self) -> Pair:
        """As two sentences, each with its capital and its full stop."""
        english, french = (" ".join(words).capitalize() + "." for words in (self.english, self.french))
        return english, french


def sentence(rng: random.Random, words: int) -> Phrase:
    """Clauses, joined until there are exactly this many words."""
    while True:
        whole = _clause(rng)
        while len(whole.english) < words:
            whole += _word(rng, _CONJUNCTIONS) + _clause(rng)
        if len(whole.english) == words:
            return whole


def _clause(rng: random.Random) -> Phrase:
    subject = _word(rng, _PRONOUNS) if rng.random() < 0.2 else _noun_phrase(rng, is_animal=True)
    clause = subject + _word(rng, _VERBS) + _noun_phrase(rng, is_animal=rng.random() < 0.3)
    if rng.random() < 0.2:
        clause += _word(rng, _PREPOSITIONS) + _noun_phrase(rng, is_animal=False)
    return clause


def _noun_phrase(rng: random.Random, *, is_animal: bool) -> Phrase:
    english, french, gender = rng.choice(_ANIMALS if is_animal else _THINGS)
    opening = _word(rng, _DETERMINERS, gender)
    if rng.random() < 0.2:
        opening += _word(rng, _BEFORE_THE_NOUN, gender)
    if rng.random() < 0.4:
        return opening + Phrase((english,), (french,))
    adjective = _word(rng, _COLOURS + (_MOODS if is_animal else _QUALITIES), gender)
    return opening + Phrase((*adjective.english, english), (french, *adjective.french), links=(1, 0))  # they cross over


def _word(rng: random.Random, entries: Entries, gender: str = "m") -> Phrase:
    english, *forms = rng.choice(entries)
    return Phrase((english,), (forms[gender == "f"],))
