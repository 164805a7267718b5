const OWN_KEYS = {
  text: () => true,
  range: (key) => key.startsWith("Arrow"),
  "select-one": (key) => key.startsWith("Arrow"),
};

function save({ name, content }) {
  const link = document.createElement("a");
  link.download = name;
  link.href = URL.createObjectURL(new Blob([content]));
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}

function render({ model }) {
  const page = document.getElementById("page");
  const dialog = document.querySelector("dialog");

  // Assigned and not added, so that a second rendering cannot make keys fire twice.
  document.onkeydown = (event) => {
    const key = event.key.length === 1 ? event.key.toLowerCase() : event.key;
    const taken = OWN_KEYS[event.composedPath()[0].type]?.(key);
    if (taken || dialog.open || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    if (!model.state.keys.includes(key)) return;
    event.preventDefault();
    model.send_msg({ key });
  };
  // The first touch may be on a plot, which says nothing of its own. It starts the saving of work.
  document.addEventListener("pointerdown", () => model.send_msg({}), { once: true, capture: true });
  dialog.onclose = () => dialog.open || model.send_msg({ closed: true });
  model.document.on_event("connection_lost", () => (document.getElementById("lost").hidden = false));
  model.document.on_event("client_reconnected", () => (document.getElementById("lost").hidden = true));

  let shown = 0;
  const draw = () => {
    const state = model.state;
    Object.assign(page.dataset, state.layout);
    history.replaceState(null, "", `?${new URLSearchParams(state.query)}`);
    const { title, wide, serial } = state.dialog;
    document.getElementById("dialog-title").textContent = title;
    dialog.classList.toggle("wide", wide);
    if (!title) dialog.close();
    else if (serial !== shown && !dialog.open) dialog.showModal();
    shown = serial;
  };
  model.on("state", draw);
  model.on("msg:custom", save);
  draw();
}
