const CHUNK = 2 ** 21;

const encoded = (blob) =>
  new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(reader.result.slice(reader.result.lastIndexOf(",") + 1));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(blob);
  });

function render({ model, el }) {
  const { h } = explorer.adopt(el);
  const words = h("span", { role: "status" });
  const input = h("input", { type: "file", "aria-label": "Upload a file" });
  let file = null;
  input.onchange = () => {
    file = input.files[0];
    if (file) model.send_msg({ name: file.name, size: file.size });
    input.value = "";
  };
  // The server asks for each piece, so it can refuse a file before any of it is sent.
  model.on("msg:custom", async ({ offset }) => {
    model.send_msg({ offset, piece: await encoded(file.slice(offset, offset + CHUNK)) });
  });
  const draw = () => (words.textContent = model.state.words);
  model.on("state", draw);
  draw();
  el.replaceChildren(h("label", { class: "drop", title: "Send a file from this computer. A zip holds a folder." }, words, input));
}
