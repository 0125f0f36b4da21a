"""What is left to say of a sound document when a signer's time has run out, and nothing proves when they signed."""

from releaserecord.problems import Expired
from releaserecord.verification.verified import Verified


def expired(document: Verified, reason: str) -> Expired:
    """The error, with who issued the document and who decided what."""
    content = document.content
    release = f"{content.subject.system} {content.subject.version}"
    signed = [f"{content.issuer.name} issued this {document.kind} for {release}, dated {content.issued_at}"]
    for sign_off in document.sign_offs:
        signed.append(f"{sign_off.heading} by {sign_off.name}, dated {sign_off.time}")
    message = (
        f"{reason}. Every signature matches and is by a listed key, but its date is only the signer's word: "
        f"{'; '.join(signed)}. If an archive holds this {document.kind}, verify the newest copy there with `--archive`"
    )
    signatures: dict[str, object] = {
        "issuer": content.issuer.to_json(),
        "issued_at": content.issued_at,
        "sign_offs": [sign_off.to_json() for sign_off in document.sign_offs],
    }
    return Expired(message, signatures)
