// Reads record.html. Whether it is authentic, and whether a sign-off counts, is for `collect` to say.

const LARGEST_FILE = 100_000_000;
const SAVED_BY_A_BROWSER = /\.(mht|mhtml|webarchive)$/i;
const SEAL = /^<!-- releaserecord-seal ([A-Za-z0-9+/=]+) -->\n/gm;

/** The record in this file, as it was issued. Throws a `Problem` that says what else the file is. */
async function readRecord(file) {
  if (SAVED_BY_A_BROWSER.test(file.name)) throw new Problem("changed");
  const bytes = await bytesOf(file);
  // One character for each byte, so that a place in the text is a place in the file.
  const text = new TextDecoder("latin1").decode(bytes);
  if (text.startsWith("%PDF")) throw new Problem("a-pdf");

  const [seal, ...laterSeals] = text.matchAll(SEAL);
  const issued = bytes.subarray(0, seal?.index);
  const html = new TextDecoder().decode(issued);
  const { link, terms } = partsOf(html);
  const digest = hex(await sha256(issued));
  if (digest !== digestIn(seal)) throw new Problem("changed");
  if (!terms) throw new Problem("an-older-record");

  // The release is named from the JSON, as that is what the id stands for.
  const json = fromBase64(link.getAttribute("href").split(",")[1]);
  const { system, version, owner } = fromJson(json).bundle.release;
  const { roles, decisions } = JSON.parse(terms.content);
  const id = hex(await sha256(json));
  return { id, digest, html, system, version, owner, roles, decisions, isSignedSince: laterSeals.length > 0 };
}

async function bytesOf(file) {
  if (file.size > LARGEST_FILE) throw new Problem("too-large");
  try {
    return new Uint8Array(await file.arrayBuffer());
  } catch {
    throw new Problem("unreadable");
  }
}

/** The link that holds a record's JSON, and its terms for signing. A parsed document runs and loads nothing. */
function partsOf(html) {
  const parsed = new DOMParser().parseFromString(html, "text/html");
  const link = parsed.querySelector("a#sealed-json");
  const terms = parsed.querySelector('meta[name="releaserecord-signing"]');
  if (link?.download === "handoff.json") throw new Problem("a-handoff");
  if (parsed.querySelector("body > .register")) throw new Problem("a-register");
  if (!link && !terms) throw new Problem("not-a-record");
  return { link, terms };
}

/** The digest that the issuer sealed, or null if the seal is lost or damaged. */
function digestIn(seal) {
  try {
    const envelope = fromJson(fromBase64(seal[1]));
    return fromJson(fromBase64(envelope.payload)).subject[0].digest.sha256;
  } catch {
    return null;
  }
}
