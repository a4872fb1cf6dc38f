"""The properties behind check_scheme, simplest first. Importing this needs hypothesis."""

from pqoffline.testing.properties import keys, reference, signatures, state

PROPERTIES = [
    signatures.round_trip,
    signatures.declared_sizes,
    signatures.other_messages,
    signatures.other_keys,
    signatures.long_messages_and_files,
    signatures.altered_signatures,
    signatures.truncated_signatures,
    signatures.extended_signatures,
    signatures.noise,
    signatures.contexts,
    keys.public_keys,
    keys.altered_public_keys,
    keys.private_keys,
    keys.no_copies,
    keys.seeds,
    state.precomputation,
    state.budget,
    state.nothing_reused,
    state.no_repeated_parts,
    state.key_files,
    reference.reference_accepts_ours,
    reference.we_accept_reference,
]
