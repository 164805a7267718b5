function render({ model, el }) {
  const { h } = explorer.adopt(el);

  const heading = (name, { sort, sortable }) => {
    const order = sort?.[0] === name ? (sort[1] ? "descending" : "ascending") : null;
    const sorter = { title: "Sort by this column", onclick: () => model.send_msg({ sort: name }) };
    return h("th", { scope: "col", "aria-sort": order }, sortable ? h("button", sorter, name) : name);
  };

  const line = (cells, index, { keys, hints, pickable }) => {
    const row = h("tr", { title: hints[index] || null }, ...cells.map((cell) => h("td", {}, cell)));
    row.dataset.key = keys[index] ?? "";
    if (pickable) {
      row.tabIndex = index === 0 ? 0 : -1;
      row.onclick = () => model.send_msg({ pick: keys[index] });
      row.onkeydown = (event) => {
        const target = { ArrowDown: row.nextSibling, ArrowUp: row.previousSibling, Enter: row }[event.key];
        if (!target) return;
        event.preventDefault();
        target.focus();
        target.click();
      };
    }
    return row;
  };

  const mark = () => {
    const current = model.detail;
    for (const row of el.querySelectorAll("tbody tr"))
      row.classList.toggle("current", row.dataset.key === current);
  };

  const draw = () => {
    const state = model.state;
    const focused = [...el.querySelectorAll("th button")].indexOf(el.getRootNode().activeElement);
    const table = h(
      "table",
      { "aria-label": state.label, class: state.pickable ? "pickable" : null },
      h("thead", {}, h("tr", {}, ...state.header.map((name) => heading(name, state)))),
      h("tbody", {}, ...state.rows.map((cells, index) => line(cells, index, state))),
    );
    el.replaceChildren(table, state.rows.length ? "" : h("p", { class: "quiet" }, state.empty));
    el.querySelectorAll("th button")[focused]?.focus();
    mark();
  };

  model.on("state", draw);
  model.on("detail", mark);
  draw();
}
