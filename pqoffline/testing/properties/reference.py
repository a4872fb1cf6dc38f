"""Cross-verification with another implementation of the same scheme."""

from hypothesis import strategies as st

from pqoffline.schemes import Scheme
from pqoffline.testing.properties.runner import MESSAGES, for_all
from pqoffline.testing.properties.trial import NotApplicable, Trial, require

_CONTEXTS = st.binary(max_size=255)


def _reference(trial: Trial) -> Scheme:
    if trial.reference is None:
        raise NotApplicable("no reference was given")
    return trial.reference


def _cross(trial: Trial, signer: Scheme, verifier: Scheme, message: bytes, context: bytes) -> None:
    context = context[: min(signer.max_context_bytes, verifier.max_context_bytes)]
    public, signature = trial.sign(message, context, by=signer)
    trial.evidence.update(context=context, public_key=public.to_bytes())
    loaded = verifier.load_public_key(public.to_bytes())
    accepted = trial.accepts(loaded, signature, message, context)
    require(accepted, f"{verifier} refuses a signature by {signer}")
    accepted = trial.accepts(loaded, signature, message + b"!", context)
    require(not accepted, f"{verifier} accepts a signature by {signer} for another message")


@for_all(message=MESSAGES, context=_CONTEXTS)
def reference_accepts_ours(trial: Trial, message: bytes, context: bytes) -> None:
    _cross(trial, trial.scheme, _reference(trial), message, context)


@for_all(message=MESSAGES, context=_CONTEXTS)
def we_accept_reference(trial: Trial, message: bytes, context: bytes) -> None:
    _cross(trial, _reference(trial), trial.scheme, message, context)
