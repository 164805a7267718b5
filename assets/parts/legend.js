function render({ model, el }) {
  const { h } = explorer.adopt(el);
  const swatch = ([label, colour, count, pickable]) =>
    h(
      "button",
      {
        class: "swatch",
        disabled: !pickable,
        title: `${count.toLocaleString("en")} objects${pickable ? ". Click to select them." : ""}`,
        onclick: () => model.send_msg({ pick: label }),
      },
      colour ? h("i", { style: `background: ${colour}` }) : "",
      label,
    );
  const draw = () => {
    const { entries, ends, ramp } = model.state;
    const bar = h("i", { class: "ramp", style: `background: linear-gradient(to right, ${ramp})` });
    const scale = h("span", { class: "scale", title: "From the 1st to the 99th percentile" }, ends[0], bar, ends[1]);
    el.replaceChildren(h("div", { class: "key", role: "group", "aria-label": "Legend" }, ends.length ? scale : "", ...entries.map(swatch)));
  };
  model.on("state", draw);
  draw();
}
