// A plot's title shares its line with the tools. The remarks after its name are set lighter, and
// give way, a word at a time, rather than run under them.
(() => {
  const TOOL = 30;
  const MARGIN = 8;
  const GAP = 7;
  const title = Bokeh.require("models/annotations/title").TitleView.prototype;
  const { _get_size: size, _paint: paint } = title;
  const ofPlot = (view) => view.plot_view.model?.title === view.model; // a colour bar has one too

  title._get_size = function () {
    return { ...size.call(this), ...(ofPlot(this) && { width: 0 }) };
  };

  title._paint = function (ctx) {
    if (!ofPlot(this)) return paint.call(this, ctx);
    const { frame, model } = this.plot_view;
    const tools = model.toolbar_location ? model.toolbar.tools.filter((tool) => tool.visible).length : 0;
    const end = frame.bbox.right - TOOL * tools;
    const [name, ...remarks] = this.model.text.split(" · ");
    this.visuals.text.set_value(ctx);
    Object.assign(ctx, { textAlign: "left", textBaseline: "alphabetic" });
    const bold = ctx.font;
    const light = bold.replace("bold ", "").replace(/[\d.]+px/, "11px");
    const width = (text, font) => Object.assign(ctx, { font }).measureText(text).width;

    const named = width(name, bold);
    let rest = remarks.join(" · ");
    const words = rest.split(" ");
    while (rest && MARGIN + named + GAP + width(rest, light) > end) {
      words.pop();
      rest = words.join(" ").replace(/[\s\d,.·]+$/, "").replace(/.$/, "$&…");
    }
    const whole = named + (rest ? GAP + width(rest, light) : 0);
    const x = Math.max(MARGIN, Math.min(this._rect.sx, end - whole));
    const y = this._rect.sy - 3;
    Object.assign(ctx, { font: bold }).fillText(name, x, y, Math.max(end - x, 0.6 * named));
    Object.assign(ctx, { font: light }).fillText(rest, x + named + GAP, y);
  };
})();
