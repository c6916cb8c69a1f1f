"""The analyses' tuned numbers. What a user may choose is in each analysis's options."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Reading:
    """How documents become words."""

    # Beyond this many words, a document adds cost and little meaning.
    most_words: int = 1000
    # That many words fit in this many characters.
    most_characters: int = 20_000
    # A run of this many words, not counting function words, is rarely repeated by chance.
    passage_words: int = 5
    # This many different cues within a sentence's length mark a notice, which runs a little on.
    notice_cues: int = 3
    notice_stretch: int = 25
    notice_margin: int = 8
    # Two rounds of joining pairs reach "natural language processing".
    phrase_rounds: int = 2
    # A phrase's normalised mutual information: 0 is chance, and 1 words that never part.
    phrase_strength: float = 0.5
    # A word or phrase must be in this share of the documents, within these bounds on their number.
    least_share: float = 0.002
    least_documents: tuple[int, int] = (2, 10)
    # Any two words are side by side in a few documents.
    least_phrase_documents: int = 5


@dataclass(frozen=True)
class Lda:
    """How topics are learnt and described."""

    most_terms: int = 10_000
    # A word of a larger share of the documents would head every topic. A common skill stays below.
    common_share: float = 0.6
    # In a small collection, a word of this many documents may still be one trade's.
    common_documents: int = 20
    # More topics than this are more than anyone reads.
    most_topics: int = 30
    # How many uses of each topic a document is granted before its words are seen.
    alpha: float = 0.1
    # And how many uses of each word a topic is.
    beta: float = 0.01
    # It falls from here over this share of the sweeps, lest words stay where chance put them.
    first_beta: float = 0.3
    cooling_share: float = 0.6
    # Learning costs words × topics × sweeps; more sweeps than these change little.
    sample_documents: int = 20_000
    sample_words: int = 1_000_000
    sweeps: int = 100
    # A start may merge two trades, so little text gets several, of this many words in all.
    start_budget: int = 300_000
    most_starts: int = 5
    # A mixture has settled after this many rounds of expectation-maximisation.
    mixing_rounds: int = 25
    # A topic is boilerplate if it says less of the titles than this share of what the median does.
    boilerplate_share: float = 0.4
    # A rough fit of this many sweeps shows how many there are, judged on this many documents.
    trial_sweeps: int = 25
    title_documents: int = 5000
    # Without room of its own in that fit, boilerplate would hide within the other topics.
    trial_spare_topics: int = 2
    top_terms: int = 10
    label_terms: int = 3
    # 1 ranks a topic's words by probability, and 0 by how much they belong to it alone.
    relevance: float = 0.6
    # A lighter topic is noise in a mixture.
    least_weight: float = 0.02
    # A document is listed under its heaviest topic, and under any other of this weight.
    listed_weight: float = 0.2


@dataclass(frozen=True)
class Layout:
    """How points are put in a picture."""

    # t-SNE's usual size of a neighbourhood.
    perplexity: int = 30
    # Fewer points have no neighbourhoods to keep.
    fewest_points: int = 5
    # The rounds in which clusters are drawn together, and those after; more change little.
    early_rounds: int = 200
    late_rounds: int = 300
    # Neighbours pull this many times harder in the early rounds.
    exaggeration: int = 12
    # A newly written document goes to the median place of this many, which ignores one stray.
    neighbours: int = 3


@dataclass(frozen=True)
class Profiling:
    """How a group's documents become its features."""

    # A price this many times above or below its group's median is a mistake, or in another unit.
    absurd_price: int = 5
    # A unit of a smaller share of the amounts is mostly misread, such as a rent as pay.
    unit_share: float = 0.01
    # The median of fewer prices could itself be the absurd one.
    fewest_for_median: int = 3
    # Where one company writes this share of a group, lengths and images are only its house style.
    house_style_share: float = 0.5
    # The text's axes. With fewer power iterations, the last of them are left to chance.
    dimensions: int = 64
    power_iterations: int = 15
    most_terms: int = 20_000
    sample_documents: int = 50_000
    # A category's words stand alone with this many documents in all, and for the average group.
    section_documents: int = 100
    section_documents_per_group: int = 10
    most_sections: int = 20
    # Text gets as much variance as the other two blocks together.
    text_weight: float = 2**0.5
    # This share of the observed variance counts as real, so that few documents still give an order.
    least_signal: float = 0.02


@dataclass(frozen=True)
class PaperTopics:
    """The vocabulary and sizes of `text=topics`, after Johnson and Kim."""

    shortest_word: int = 5
    fewest_documents: int = 10
    commonest_words: int = 20
    documents_per_topic: int = 20


@dataclass(frozen=True)
class Naming:
    """How the names of places and companies are kept out of profiles."""

    # The documents that are searched for names: of one group, and in all.
    group_documents: int = 200
    documents: int = 10_000
    characters: int = 3000
    # A longer value of `city` is a sentence.
    city_words: int = 4
    # A proper name is capitalised in this share of its uses.
    capitalised_share: float = 0.9
    # Among fewer groups, any word may belong to one.
    fewest_groups: int = 10
    # A local word is used by at most this share, and this number, of the groups.
    local_share: float = 1 / 6
    local_groups: int = 8


@dataclass(frozen=True)
class Comparing:
    """How profiles are clustered."""

    # The principal components that are clustered: all of them, up to as many groups.
    axes: int = 100
    # The starts of the clustering that is shown, and of any other; fewer leave pairs to chance.
    final_starts: int = 50
    starts: int = 10
    # Each seed of a start is the best of this many.
    draws: int = 3
    # Small errors move the curve's elbow, so few groups get more starts: so many starts × groups.
    curve_budget: int = 10_000
    most_curve_starts: int = 200
    curve_clusters: int = 30
    # Before a knee the curve is this many times steeper than after; a mere cloud's bend is less.
    knee_sharpness: float = 2.5
    # A knee lies this share of the curve's fall below its chord.
    knee_depth: float = 0.15
    bandwidths: int = 12
    shift_rounds: int = 300
    # Many periods are tested at once, so a move needs this many standard errors.
    move_errors: float = 3


@dataclass(frozen=True)
class Describing:
    """What is worth saying of a group."""

    neighbours: int = 5
    traits: int = 4
    words: int = 8
    shared_words: int = 5
    # A trait differs from the average by a tenth, a share by two points, and beyond chance.
    least_difference: float = 0.1
    least_share_difference: float = 0.02
    least_errors: float = 2
    # The documents that each side of the comparison needs.
    fewest_documents: int = 10


READING = Reading()
LDA = Lda()
LAYOUT = Layout()
PROFILING = Profiling()
PAPER_TOPICS = PaperTopics()
NAMING = Naming()
COMPARING = Comparing()
DESCRIBING = Describing()
