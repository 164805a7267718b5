function render({ model, el }) {
  const { h } = explorer.adopt(el);

  // The headings are one stop for the Tab key, and the arrows move along them.
  const along = (event) => {
    const cell = event.target.parentNode;
    const target = { ArrowRight: cell.nextSibling, ArrowLeft: cell.previousSibling }[event.key];
    if (target === undefined) return;
    event.preventDefault();
    event.stopPropagation();
    target?.firstChild.focus();
  };

  const heading = (name, index, { sort, sortable }) => {
    const order = sort?.[0] === name ? (sort[1] ? "descending" : "ascending") : null;
    const sorter = { title: "Sort by this column", tabindex: index ? -1 : 0, onkeydown: along, onclick: () => model.send_msg({ sort: name }) };
    return h("th", { scope: "col", "aria-sort": order }, sortable ? h("button", sorter, name) : name);
  };

  const line = (cells, index, { keys, hints, pickable }) => {
    const row = h("tr", { title: hints[index] || null }, ...cells.map((cell) => h("td", { title: cell.length > 20 ? cell : null }, cell)));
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
      h("thead", {}, h("tr", {}, ...state.header.map((name, index) => heading(name, index, state)))),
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
