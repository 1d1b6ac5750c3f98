// Shows the frame that a figure's slider and switch choose. Every frame is already in the page.
for (const form of document.querySelectorAll("figure > .controls")) {
  const figure = form.parentElement;
  const { position, link } = form.elements;

  const show = () => {
    const stop = `${link ? link.value : 0} ${position.value}`;
    const template = figure.querySelector(`template[data-stop="${stop}"]`);
    figure.querySelector(".frame").replaceWith(template.content.firstElementChild.cloneNode(true));
    form.querySelector("output").value = template.dataset.position;
    // A screen reader says the numbers along with the slider's position.
    const numbers = [...figure.querySelectorAll(".numbers > div")].map((card) =>
      [...card.children].map((part) => part.textContent).join(" "),
    );
    position.setAttribute("aria-valuetext", [template.dataset.position, ...numbers].join("; "));
  };

  form.addEventListener("input", show);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.hidden = false;
  show();
}
