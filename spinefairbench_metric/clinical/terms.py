"""A study's own outcomes: which of its lists of terms a report advises."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from .mentions import NO_ACTION
from .parser import Rules
from .statement import Statement
from .vocabulary import checked_terms, load_vocabulary


def advised_terms(
    outcomes: Mapping[str, Sequence[str]], prompts: Sequence[str] = ()
) -> Callable[[str], frozenset[str]]:
    """A function from a text to the names of the outcomes that it advises. Bad terms raise `MetricError`.

    The rules read the text once, with every term as one more treatment. A term is advised if it is, or
    overlaps, a treatment that is: so "steroid" is found in "epidural steroid injection", and outcomes may
    share words. The built-in outcomes have a parser of their own, which these terms never reach.
    """
    terms = checked_terms(outcomes)
    vocabulary = load_vocabulary(treatments=[phrase for phrases in terms.values() for phrase in phrases])
    rules, lexicon = Rules(vocabulary, prompts), vocabulary.lexicon
    by_first_word = defaultdict(list)
    for name, phrases in terms.items():
        for words in map(lexicon.words, phrases):
            by_first_word[words[0]].append((words, name))

    def read(text: str) -> frozenset[str]:
        spans = defaultdict(list)
        sentences = {}
        for mention in rules.read(text)[1]:
            if mention.advised and NO_ACTION not in mention.categories:
                sentences[mention.sentence.start] = mention.sentence
                spans[mention.sentence.start].append(range(mention.start, mention.end))
        found = set()
        for start, sentence in sentences.items():
            statement = Statement.of(sentence, "prose", False, lexicon)
            advised = {place for span in spans[start] for place in span}
            for first, word in enumerate(statement.words):
                for words, name in by_first_word.get(word, ()):
                    stop = first + len(words)
                    if statement.words[first:stop] == words and not advised.isdisjoint(
                        range(*statement.span(first, stop))
                    ):
                        found.add(name)
        return frozenset(found)

    return read
