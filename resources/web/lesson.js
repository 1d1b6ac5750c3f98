// Turns a lesson's steps, and compares answers with values that were worked out at export.
const steps = [...document.querySelectorAll("section:has(> article)")];
const turns = document.querySelector("nav");
const [back, place, next] = turns.children;
let current = 0;

function showStep(index) {
  current = Math.min(Math.max(index, 0), steps.length - 1);
  steps.forEach((step, each) => (step.hidden = each !== current));
  place.value = `${current + 1} of ${steps.length}`;
  back.disabled = current === 0;
  next.disabled = current === steps.length - 1;
  steps[current].querySelector("h2").focus();
  scrollTo(0, 0);
}

back.addEventListener("click", () => showStep(current - 1));
next.addEventListener("click", () => showStep(current + 1));
addEventListener("keydown", (event) => {
  // A slider and a field keep the arrow keys.
  const arrows = event.target.matches?.("input") ? {} : { ArrowLeft: -1, ArrowRight: 1 };
  const turn = { PageUp: -1, PageDown: 1, ...arrows }[event.key];
  if (turn && !(event.altKey || event.ctrlKey || event.metaKey || event.shiftKey)) {
    event.preventDefault();
    showStep(current + turn);
  }
});
turns.hidden = false;
showStep(0);

// Reads a decimal, a fraction or a percentage, with how far rounding may have moved it.
function readNumber(typed) {
  const decimal = String.raw`((?:\d+[.,]?\d*|[.,]\d+)(?:e[+-]?\d+)?)`;
  const parts = typed.match(`^([+-]?) *${decimal}(?: */ *${decimal})? *(%?)$`);
  if (!parts) return null;
  const [, sign, top, bottom, percent] = parts.map((part) => part?.replace(",", "."));
  const value = Number(sign + top) / Number(bottom ?? 1) / (percent ? 100 : 1);
  const places = (top.split(".")[1] ?? "").length + (percent ? 2 : 0);
  const rounded = !bottom && places && /^0*[1-9]\d+$/.test(top.replace(".", ""));
  return Number.isFinite(value) ? { value, rounding: rounded ? 0.51 * 10 ** -places : 0 } : null;
}

// The same rule as the window's: within the tolerance, or else right to the digits typed.
function isNear(given, value, tolerance) {
  const distance = Math.abs(given.value - value);
  if (!Number.isFinite(distance)) return false;
  if (tolerance) return distance <= tolerance + 1e-12 * Math.max(Math.abs(value), tolerance);
  return distance <= Math.max(given.rounding, 2e-3 * Math.abs(value), 2e-3 * Math.abs(given.value));
}

// Returns true if a typed answer is right, null if it cannot be read, and otherwise the reply.
function judge(field, replies, hasHints) {
  const { value, tolerance, mistakes } = JSON.parse(field.dataset.known);
  const last = field.value.toLowerCase().split(/[=≈]/).pop();
  const typed = last.replace(/[−–—]/g, "-").trim().replace(/\.$/, "").replace(/^zero$/, "0");
  if (/^(there is )?none$/.test(typed)) return value === null || "There is one here.";
  const given = readNumber(typed);
  if (!given) return null;
  if (value !== null && isNear(given, Number(value), tolerance)) return true;
  const distance = (index) => Math.abs(mistakes[index] - given.value).toFixed(9);
  const known = [...mistakes.keys()].filter((at) => isNear(given, Number(mistakes[at]), tolerance));
  if (known.length) return replies[known.sort((a, b) => distance(a) - distance(b))[0]];
  if (value === null) return "Whatever score you pick, one farther out has a smaller conditional risk.";
  if (!tolerance && isNear(given, Number(value), 0.1 * Math.abs(value))) {
    return "It is close. Give three digits, or a fraction.";
  }
  if (!tolerance && hasHints) return "";
  return `That is too ${given.value > Number(value) ? "high" : "low"}.`;
}

for (const form of document.querySelectorAll(".question")) {
  const step = form.closest("article");
  const find = (selector) => form.querySelector(selector);
  const replies = [...form.querySelectorAll("template.right, template.wrong")];
  const hints = [...form.querySelectorAll("template.hint")];
  const choices = [...form.querySelectorAll(".choice")];
  const reply = find(".reply");
  let hintsSeen = 0;
  const nextHint = () => hints[Math.min(hintsSeen++, hints.length - 1)];

  // Each line is a template or plain text.
  const say = (verdict, headline, ...lines) => {
    const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
    const copies = lines.filter(Boolean).map((line) => line.content?.cloneNode(true) ?? element("p", line));
    reply.className = `reply ${verdict}`;
    reply.replaceChildren(element("b", headline), ...copies);
    reply.scrollIntoView({ block: "nearest" });
  };

  const settle = (verdict, headline) => {
    choices.forEach((choice, index) => {
      choice.disabled = true;
      choice.classList.toggle("right", replies[index].matches(".right"));
      choice.hidden = !choice.matches(".right, .wrong");
    });
    find(".entry").hidden = !choices.length;
    find(".give-up").hidden = find(".ask-hint").hidden = true;
    step.querySelector(".picture").replaceChildren(find("template.answered").content);
    form.after(find("template.after").content);
    say(verdict, headline, find("template.solution"));
    form.parentElement.scrollIntoView({ block: "nearest" });
    reply.focus();
  };

  find(".give-up").addEventListener("click", () => settle("", "Here is the answer."));
  find(".ask-hint").hidden = !hints.length;
  find(".ask-hint").addEventListener("click", () => say("", "Hint", nextHint()));
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const field = form.elements.answer;
    const chosen = choices.length ? event.submitter : step.querySelector("[type=range]");
    const result = field ? judge(field, replies, hints.length) : replies[chosen.value];
    if (result === null) {
      say("", "Not understood.", "Type a decimal such as 0.549, a fraction such as 2/7, or none.");
    } else if (result === true || result.className === "right") {
      settle("right", "Right.");
    } else {
      if (choices.length) chosen.classList.add("wrong");
      say("wrong", "Not yet. Try again.", result, nextHint());
    }
  });

  step.querySelector("[type=range]")?.addEventListener("keydown", (event) => {
    if (event.key === "Enter") form.requestSubmit();
  });
}
