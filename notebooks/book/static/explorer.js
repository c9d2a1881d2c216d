// Explorers with no kernel: the controls choose among frames that were drawn when the book was built.
function add(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

// Returns a function that reads the chosen option's index.
function addControl(row, { kind, label, options, start }) {
  const wrapper = add(row, "label", { textContent: `${label} ` });
  if (kind === "Checkbox") {
    const input = add(wrapper, "input", { type: "checkbox", checked: Boolean(start) });
    return () => Number(input.checked);
  }
  if (kind === "SelectionSlider") {
    const input = add(wrapper, "input", { type: "range", max: options.length - 1, value: start });
    const readout = add(wrapper, "output");
    return () => {
      readout.textContent = input.ariaValueText = options[input.value];
      return Number(input.value);
    };
  }
  const menu = add(wrapper, "select");
  options.forEach((option) => add(menu, "option", { textContent: option }));
  menu.selectedIndex = start;
  return () => menu.selectedIndex;
}

document.addEventListener("DOMContentLoaded", () => {
  for (const explorer of document.querySelectorAll(".explorer")) {
    const { controls, tables, caption } = JSON.parse(explorer.dataset.frames);
    const row = add(explorer, "div", { className: "controls" });
    const readers = controls.map((control) => addControl(row, control));
    const picture = add(add(explorer, "div", { className: "scrolls" }), "img", { alt: caption });
    const table = add(explorer, "div", { className: "scrolls" });
    const show = () => {
      const frame = readers.reduce((at, read, i) => at * controls[i].options.length + read(), 0);
      picture.src = `${explorer.dataset.folder}/${frame}.png`;
      table.innerHTML = tables[frame]; // pandas escaped every cell
    };
    row.addEventListener("input", show);
    show();
  }
});
