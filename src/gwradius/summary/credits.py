"""The papers behind a result."""

from gwradius.fit import Citation
from gwradius.pipeline.results import record_of, relation_of
from gwradius.posterior import Posterior
from gwradius.radii import trained
from gwradius.summary.remnant import remnant_citations


def citations(post: Posterior) -> list[Citation]:
    """List gwradius itself, the relation, the remnant models and the constraints."""
    cited = [trained.CITATION]
    if record_of(post).relation:
        cited.append(relation_of(post).citation)
    cited += remnant_citations(post)
    if post.is_inferred:
        cited += post.inference_record().citations
    return list(dict.fromkeys(cited))
