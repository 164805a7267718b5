function render({ model, el }) {
  const { h } = explorer.adopt(el);
  const draw = () =>
    el.replaceChildren(
      ...model.state.lines.map(([text, style, href]) =>
        href
          ? h("a", { class: style, href, target: href.startsWith("?") ? "_self" : "_blank", rel: "noopener noreferrer" }, text)
          : h("p", { class: style, role: style === "error" ? "alert" : null }, text),
      ),
    );
  model.on("state", draw);
  draw();
}
