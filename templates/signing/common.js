// What the other three scripts share. The four are joined in this order: common, record, passkey, page.

/** Something that the approver can put right. `id` names its words, among the page's "problems". */
class Problem extends Error {
  constructor(id, { field = null, values = {} } = {}) {
    super(id);
    Object.assign(this, { id, field, values });
  }
}

const utf8 = (text) => new TextEncoder().encode(text);
const sha256 = async (bytes) => new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
const hex = (bytes) => Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
const fromBase64 = (text) => Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
const fromJson = (bytes) => JSON.parse(new TextDecoder().decode(bytes));

function base64url(buffer) {
  const base64 = btoa(String.fromCharCode(...new Uint8Array(buffer)));
  return base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "");
}
