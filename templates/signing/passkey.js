// Makes a passkey, and signs with one. Each gives the content of the file that the approver sends.

const ES256 = -7;
const RS256 = -257;
const PROMPT_MILLISECONDS = 300_000;

const randomBytes = () => crypto.getRandomValues(new Uint8Array(32));

/** The id of the problem that stops this page from working where it was opened, or null. */
function whyUnusableHere() {
  if (window.top !== window.self) return "in-a-frame";
  if (!["http:", "https:"].includes(location.protocol)) return "from-a-file";
  if (/^(\[.*\]|[0-9.]+)$/.test(location.hostname)) return "at-an-ip-address";
  if (!window.isSecureContext) return "not-secure";
  if (!window.PublicKeyCredential) return "no-passkeys";
  return null;
}

async function makePasskey(name) {
  const publicKey = {
    rp: { name: "Release records" },
    // A device keeps one passkey for each user id, so a random one never replaces a passkey that is listed.
    user: { id: randomBytes(), name, displayName: name },
    challenge: randomBytes(),
    pubKeyCredParams: [ES256, RS256].map((alg) => ({ type: "public-key", alg })),
    authenticatorSelection: { residentKey: "required", requireResidentKey: true, userVerification: "required" },
    timeout: PROMPT_MILLISECONDS,
  };
  const credential = await answerTo(navigator.credentials.create({ publicKey }), {
    NotAllowedError: "not-made",
    AbortError: "not-made",
    NotSupportedError: "unsuitable",
    ConstraintError: "unsuitable",
  });
  const key = credential.response.getPublicKey?.();
  if (!key) throw new Problem("unsuitable");
  return {
    type: "releaserecord-passkey",
    name,
    origin: location.origin,
    credential_id: base64url(credential.rawId),
    public_key: base64url(key),
  };
}

async function signOff(record, { role, decision, comment }) {
  const signed_at = new Date().toISOString().replace(/\.\d+Z$/, "Z");
  const claim = { record: record.id, page: record.digest, role, decision, comment, signed_at };
  const canonical = JSON.stringify(claim, Object.keys(claim).sort()); // RFC 8785, as every value is a string
  const challenge = await sha256(utf8(`releaserecord sign-off\n${canonical}`));
  const publicKey = { challenge, userVerification: "required", timeout: PROMPT_MILLISECONDS };
  const { rawId, response } = await answerTo(navigator.credentials.get({ publicKey }), {
    NotAllowedError: "not-signed",
    AbortError: "not-signed",
  });
  return {
    type: "releaserecord-passkey-sign-off",
    claim,
    credential_id: base64url(rawId),
    authenticator_data: base64url(response.authenticatorData),
    client_data: base64url(response.clientDataJSON),
    signature: base64url(response.signature),
  };
}

/** What the browser's prompt gives. `problems` has the id of a problem for each error that is expected. */
async function answerTo(prompt, problems) {
  try {
    return await prompt;
  } catch (error) {
    throw error.name in problems ? new Problem(problems[error.name]) : error;
  }
}
