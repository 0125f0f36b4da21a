// What the approver sees and does. Whatever a record or a person wrote reaches the page only through `textContent`.

const byId = (id) => document.getElementById(id);
const copyOf = (template) => byId(template).content.firstElementChild.cloneNode(true);
const radios = (name) => [...document.querySelectorAll(`input[name="${name}"]`)];
const chosen = (name) => radios(name).find((radio) => radio.checked);

/** The record that was last opened. */
let record = null;
/** Each record and role that was signed for on this visit. */
const signedPlaces = new Set();

// Messages

function fill(values, within = document) {
  for (const [name, value] of Object.entries(values)) {
    for (const place of within.querySelectorAll(`[data-fill="${name}"]`)) place.textContent = value;
  }
}

/** Says it beside its field, which takes the focus, or else in the place with this id. */
function showProblem({ id, field, values }, placeId) {
  const words = byId("problems").content.getElementById(id).cloneNode(true);
  words.className = "problem";
  fill(values, words);
  const place = byId(field ? `${field.name || field.id}-problem` : placeId);
  place.replaceChildren(words);
  field?.setAttribute("aria-invalid", "true");
  field?.focus();
  place.scrollIntoView({ block: "nearest" });
}

function clearProblems() {
  for (const place of document.querySelectorAll('[role="alert"]')) place.replaceChildren();
  for (const field of document.querySelectorAll("[aria-invalid]")) field.removeAttribute("aria-invalid");
}

/** Runs one step at a time, so that the record cannot change under a prompt, and shows what stops it. */
async function attempt(step, placeId) {
  const main = byId("main");
  if (main.classList.contains("busy")) return;
  clearProblems();
  main.classList.add("busy");
  try {
    await step();
  } catch (error) {
    showProblem(error instanceof Problem ? error : new Problem("unexpected", { values: { error } }), placeId);
  } finally {
    main.classList.remove("busy");
  }
}

// What is typed, and what is saved

/** The field's text as one line. Half of a character, which UTF-8 cannot hold, is replaced. */
function typedIn(field) {
  const text = new TextDecoder().decode(utf8(field.value)).replace(/[\s\p{Cc}]+/gu, " ").trim();
  const length = [...text].length;
  const longest = Number(field.dataset.longest ?? Infinity);
  if (length > longest) throw new Problem("too-long", { field, values: { length, longest } });
  return text;
}

function fileName(parts, ending) {
  const plain = parts.map((part) => part.match(/[\p{L}\p{M}\p{N}._]+/gu)?.join("-") ?? "");
  const short = plain.map((part) => [...part].slice(0, 40).join(""));
  return (short.join("-").replace(/^[.-]+/, "") || "my") + ending;
}

/** Downloads the file through this link, which can then save it again. */
function save(link, name, content) {
  // With a type that it knows, a phone would add its own ending to the name.
  const file = new Blob([`${JSON.stringify(content, null, 2)}\n`], { type: "application/octet-stream" });
  link.href = URL.createObjectURL(file);
  link.download = name;
  link.click();
}

// Making a passkey

async function makeAndSavePasskey() {
  const name = typedIn(byId("name"));
  if (!name) throw new Problem("no-name", { field: byId("name") });
  const passkey = await makePasskey(name);
  const file = fileName([name], ".passkey");
  fill({ name, "passkey-file": file });
  showPasskeyMade(true);
  save(byId("save-passkey"), file, passkey);
  byId("passkey-made-heading").focus();
}

function showPasskeyMade(isMade) {
  byId("passkey-form").hidden = isMade;
  byId("passkey-made").hidden = !isMade;
}

function goToPasskeyForm(event) {
  if (!event.target.closest("a")) return;
  event.preventDefault();
  byId("first-time").open = true;
  showPasskeyMade(false);
  byId("name").focus();
}

// Opening a record

async function openRecord(files) {
  showOpened(false); // or the last record might be taken for the file that was refused
  if (files.length > 1) throw new Problem("several-files");
  const opened = await readRecord(files[0]);
  if (opened.digest !== record?.digest) offerChoices(opened);
  record = opened;
  fill({ release: `${record.system} ${record.version}`, owner: record.owner, id: record.id });
  byId("signed-since").hidden = !record.isSignedSince;
  showOpened(true);
  await showInFrame(record.html);
  byId("read-heading").focus();
  byId("read-heading").scrollIntoView();
}

function showOpened(isOpen) {
  byId("opened").hidden = !isOpen;
  byId("main").classList.toggle("has-record", isOpen);
}

/** The frame's sandbox runs no script. It shares this page's origin only so that this page can measure it. */
async function showInFrame(html) {
  const frame = copyOf("frame");
  frame.srcdoc = html;
  const loaded = new Promise((resolve) => frame.addEventListener("load", resolve, { once: true }));
  byId("sheet").replaceChildren(frame);
  await loaded;

  const inside = frame.contentDocument;
  const fit = () => (frame.style.height = `${Math.ceil(inside.documentElement.getBoundingClientRect().height)}px`);
  fit();
  new ResizeObserver(fit).observe(inside.documentElement);
  inside.querySelectorAll("a[href]").forEach(keepInsideFrame);
  takeDrops(inside);
}

/** Any link, even one to a heading, would otherwise put another page in the record's place. */
function keepInsideFrame(link) {
  const target = link.getAttribute("href");
  if (target.startsWith("#")) link.setAttribute("href", `about:srcdoc${target}`);
  else link.removeAttribute("href");
}

function openFiles(files) {
  if (files.length) attempt(() => openRecord(files), "file-problem");
}

function takeDrops(area) {
  const onFiles = (type, handle) =>
    area.addEventListener(type, (event) => {
      if (!event.dataTransfer.types.includes("Files")) return;
      event.preventDefault();
      byId("main").classList.toggle("dragging", type === "dragover");
      handle?.([...event.dataTransfer.files]);
    });
  onFiles("dragover");
  onFiles("dragleave");
  onFiles("drop", openFiles);
}

// Deciding

/** The record's roles and open decisions, with none chosen. A reason that was not yet signed stays. */
function offerChoices({ roles, decisions }) {
  if (!byId("signed").hidden) byId("reason").value = "";
  showSigned(false);

  byId("roles").replaceChildren(...roles.map(roleChoice));
  byId("role-choice").hidden = roles.length === 0;
  byId("another-role").checked = roles.length === 0;

  for (const radio of radios("decision")) {
    radio.checked = false;
    radio.disabled = !(radio.value in decisions);
    radio.closest("label").hidden = radio.disabled;
  }
  const lastDay = decisions["accept-risk"]?.last_day;
  byId("until").hidden = !lastDay;
  fill({ "last-day": lastDay ?? "" });
  followChoices();
}

function roleChoice(role) {
  const choice = copyOf("role");
  choice.querySelector("input").value = role;
  choice.querySelector("bdi").textContent = role;
  return choice;
}

/** Shows the fields that the choices so far call for. */
function followChoices() {
  byId("typed-role-part").hidden = !byId("another-role").checked;
  const decision = chosen("decision");
  const needsReason = decision ? record.decisions[decision.value].needs_reason : false;
  byId("reason").required = needsReason;
  byId("optional").hidden = !decision || needsReason;
}

/** Throws a `Problem` for the first answer that is missing. */
function answers() {
  if (!chosen("role")) throw new Problem("no-role", { field: radios("role")[0] });
  const role = chosen("role").value || typedIn(byId("typed-role")).toLowerCase();
  if (!role) throw new Problem("no-typed-role", { field: byId("typed-role") });

  const decision = chosen("decision")?.value;
  if (!decision) throw new Problem("no-decision", { field: radios("decision").find((radio) => !radio.disabled) });

  const comment = typedIn(byId("reason"));
  if (!comment && record.decisions[decision].needs_reason) throw new Problem("needs-reason", { field: byId("reason") });
  return { role, decision, comment };
}

async function signAndSave() {
  const given = answers();
  const decision = chosen("decision").closest("label").querySelector("b").innerText;
  const signed = await signOff(record, given);
  const file = fileName([record.system, record.version, given.role, given.decision], ".signoff");
  fill({ decision, role: given.role, reason: given.comment, "sign-off-file": file });
  byId("no-reason").hidden = given.comment !== "";
  const place = `${record.id} ${given.role}`;
  byId("signed-twice").hidden = !signedPlaces.has(place);
  signedPlaces.add(place);
  byId("signed").className = given.decision;
  showSigned(true);
  save(byId("save-sign-off"), file, signed);
  byId("signed-heading").focus();
}

function showSigned(isSigned) {
  byId("decision-form").hidden = isSigned;
  byId("signed").hidden = !isSigned;
}

// Starting

function onSubmit(formId, step, placeId) {
  byId(formId).addEventListener("submit", (event) => {
    event.preventDefault();
    attempt(step, placeId);
  });
  byId(formId).addEventListener("input", clearProblems);
}

function start() {
  fill({ host: location.host });
  onSubmit("passkey-form", makeAndSavePasskey, "passkey-problem");
  onSubmit("decision-form", signAndSave, "sign-problem");
  byId("decision-form").addEventListener("change", followChoices);
  byId("sign-problem").addEventListener("click", goToPasskeyForm);
  byId("change").addEventListener("click", () => {
    showSigned(false);
    byId("decide-heading").focus();
  });
  byId("file").addEventListener("change", ({ target }) => {
    openFiles([...target.files]);
    target.value = ""; // so that choosing the same file again is a change
  });
  takeDrops(document);
  byId("main").hidden = false;
}

const unusable = whyUnusableHere();
if (unusable) showProblem(new Problem(unusable), "page-problem");
else start();
