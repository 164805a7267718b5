// Thousands of plain dots, painted into one image. As canvas paths they take ten times as long,
// which is most of the delay between a slider and its recoloured plots.
(() => {
  const FEWEST = 300;
  const scatter = Bokeh.require("models/glyphs/scatter").ScatterView.prototype;
  const asPaths = scatter._paint;
  const sheet = document.createElement("canvas");

  scatter._paint = function (ctx, indices, data) {
    const { sx, sy, size, marker } = { ...this, ...data };
    const { fill, line, hatch } = this.visuals;
    const plain = size.is_scalar && marker.is_scalar && marker.get(0) === "circle" && fill.doit && !line.doit && !hatch.doit;
    const { width, height } = ctx.canvas;
    if (!plain || indices.length < FEWEST || !(width && height)) return asPaths.call(this, ctx, indices, data);

    const { a: scaleX, d: scaleY, e: left, f: top } = ctx.getTransform();
    const image = new ImageData(width, height);
    const pixels = image.data;
    const reach = (size.get(0) / 2) * scaleX + 0.5; // to where the soft edge ends
    for (const i of indices) {
      const x = sx[i] * scaleX + left - 0.5;
      const y = sy[i] * scaleY + top - 0.5;
      const colour = fill.fill_color.get(i);
      const opacity = (fill.fill_alpha.get(i) * (colour & 255)) / 255;
      const red = colour >>> 24, green = (colour >>> 16) & 255, blue = (colour >>> 8) & 255;
      for (let row = Math.max(Math.ceil(y - reach), 0); row <= y + reach && row < height; row++) {
        for (let column = Math.max(Math.ceil(x - reach), 0); column <= x + reach && column < width; column++) {
          const cover = opacity * Math.min(reach - Math.sqrt((column - x) ** 2 + (row - y) ** 2), 1);
          if (cover <= 0) continue;
          const at = 4 * (row * width + column);
          const together = cover + (pixels[at + 3] / 255) * (1 - cover);
          const share = cover / together;
          pixels[at] += share * (red - pixels[at]);
          pixels[at + 1] += share * (green - pixels[at + 1]);
          pixels[at + 2] += share * (blue - pixels[at + 2]);
          pixels[at + 3] = 255 * together;
        }
      }
    }
    Object.assign(sheet, { width, height }).getContext("2d").putImageData(image, 0, 0);
    ctx.save();
    ctx.resetTransform();
    ctx.drawImage(sheet, 0, 0);
    ctx.restore();
  };
})();
