"use strict";
// Two frames under a wipe, and their difference beside what rounding alone does.

const GAIN_LIST = ["Gain", [1, 2, 4, 8, 16, 32, 64], 8];
const REFERENCE = "(the reference)";

let pictures;

async function loadPixels(id) {
  pictures ??= JSON.parse(document.getElementById("pictures").textContent);
  const image = new Image();
  await new Promise((onload, onerror) => Object.assign(image, { onload, onerror, src: `data:image/png;base64,${pictures[id]}` }));
  const context = element("canvas", { width: image.width, height: image.height }).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

// A figure of the pictures `ids`. `paint` gets its context, its caption and their pixels.
function pictureFigure(name, title, ids, paint) {
  const canvas = element("canvas", { className: name, role: "img", "aria-label": title });
  const caption = element("figcaption", {}, title);
    const giveUp = (reason) => {
    Object.assign(canvas, { width: 1, height: 0 });
    caption.textContent = reason;
  };
  Promise.all(ids.map(loadPixels)).then((images) => {
    const sizes = distinct(images.map(({ width, height }) => `${width}×${height}`));
    if (sizes.length > 1) return giveUp(`Frames of ${sizes.join(" and ")} pixels cannot be compared.`);
    Object.assign(canvas, { width: images[0].width, height: images[0].height });
    paint(canvas.getContext("2d"), caption, ...images);
  }, () => giveUp("A frame's file was damaged when this page was written."));
return element("figure", {}, canvas, caption);
}

function wipeFigure(parent, left, right) {
  const key = choices.keyIn(parent, "wipe");
  return pictureFigure("wipe", `Left: ${left.name}. Right: ${right.name}.`, [left.id, right.id], (context, caption, first, second) => {
    const { canvas } = context;
    const slider = element("input", { type: "range", autocomplete: "off", "aria-label": "Wipe", value: choices.get(key) ?? 50 });
    const draw = () => {
      const edge = Math.round((slider.value / 100) * canvas.width);
      context.putImageData(second, 0, 0);
      context.putImageData(first, 0, 0, 0, 0, edge, canvas.height);
      context.fillStyle = "#fff";
      context.fillRect(edge, 0, Math.ceil(canvas.width / 400), canvas.height);
    };
    slider.oninput = draw;
    slider.onchange = canvas.onpointerup = () => choices.set(key, slider.value, true);
    canvas.onpointerdown = canvas.onpointermove = (event) => {
      if (event.buttons === 0) return;
      slider.value = (100 * event.offsetX) / canvas.clientWidth;
      draw();
    };
    caption.prepend(slider);
    draw();
  });
}

// In grey, by the channel that differs most.
function differenceFigure(name, title, ids, gain) {
  return pictureFigure(name, title, ids, (context, caption, { data: first, width, height }, { data: second }) => {
    const picture = new ImageData(width, height);
    let [sum, most, changed] = [0, 0, 0];
    for (let i = 0; i < first.length; i += 4) {
      const levels = Math.max(Math.abs(first[i] - second[i]), Math.abs(first[i + 1] - second[i + 1]), Math.abs(first[i + 2] - second[i + 2]));
      picture.data[i] = picture.data[i + 1] = picture.data[i + 2] = gain * levels;
      picture.data[i + 3] = 255;
      sum += levels;
      most = Math.max(most, levels);
      changed += levels > 0;
    }
    context.putImageData(picture, 0, 0);
    const marks = ["0", rounded(128 / gain), `${rounded(256 / gain)} levels`];
    caption.prepend(element("div", { className: "scale" }, ...marks.map((text) => element("span", {}, text))));
    caption.append(changed === 0 ? ": no pixel differs."
      : `: ${rounded((100 * changed) / (width * height))}% of the pixels differ, by ${rounded(sum / changed)} levels on average and ${most} at most.`);
  });
}

function pairFigures(parent, left, right, gain) {
  return [wipeFigure(parent, left, right), differenceFigure("difference", "Their difference", [left.id, right.id], gain)];
}

function noteOnSize({ halved, omitted }) {
  return (halved ? " They are shown at half size, which lessens their differences." : "") +
    (omitted > 0 ? ` ${counted(omitted, "more frame")} would have made this file too large.` : "");
}

function lookLine(run, place) {
  const record = run.byCase.get(place.case);
  if (!record?.look) return "";
  const here = place.error == null ? "" : ` At this step it is ${rounded(place.error)}, and the noise floor ${rounded(place.floor ?? 0)}.`;
  return element("p", {}, element("span", { className: record.look === "same" ? "holds" : "fails" },
    `${place.variant} looks ${record.look === "same" ? "the same as" : "different from"} the reference.`),
  ` Its look error is ${rounded(record.look_error)} levels, where up to ${rounded(run.frames.limits[place.case])} is the same.${here}`);
}

function drawFrames(body, run, places, names, gain) {
  const own = names.map((name) => places.find((place) => place.variant === name));
  // A reference belongs to a scene, and its floor to a precision.
  const judged = own.find((place) => place?.reference);
  const [left, right] = names.map((name, i) => ({ name, id: own[i]?.picture ?? (name === REFERENCE ? judged?.reference : null) }));
  if (!left.id || !right.id) return body.append(faint(`There is no such frame of ${(left.id ? right : left).name}.`));
  const figures = pairFigures(body, left, right, gain);
  if (judged?.twin) {
    figures.push(
      pictureFigure("reference", "The reference: the same scheme in FP32, with a converged solve.", [judged.reference], (context, _, image) => context.putImageData(image, 0, 0)),
      differenceFigure("floor", `The noise floor, which is the reference against itself under the rounding of ${judged.variant}`, [judged.reference, judged.twin], gain));
  }
  body.append(...distinct(own.filter(Boolean)).map((place) => lookLine(run, place)), element("div", { className: "frames" }, ...figures));
}

function showFrames(run) {
  const { places } = run.frames;
  const parent = section("Frames",
    (places[0].grid ? "The flow is chaotic, so late frames of two correct variants differ." : "Each 2D image that a variant writes has a number, under Step.") + noteOnSize(run.frames));
  parent.append(...run.frames.pairs.map(({ claim, picture }) =>
    pictureFigure("pair", `The claim: ${claim}.`, [picture], (context, _, image) => context.putImageData(image, 0, 0))));
  const [grids, steps, variants] = ["grid", "step", "variant"].map((key) => distinct(places.map((place) => place[key])));
  steps.sort((a, b) => a - b);
  const firstGrid = grids.includes(run.mainGrid) ? run.mainGrid : grids[0];
  const fastest = run.fastestAt(firstGrid)?.variant ?? variants[0];
  const hasReference = places.some((place) => place.reference);
  const lists = [["Grid", grids, firstGrid],  ["Step", steps, steps[Math.floor(steps.length / 2)]], ["Left", variants, hasReference ? fastest : null],
    ["Right", hasReference ? [...variants, REFERENCE] : variants, hasReference ? REFERENCE : fastest === variants[0] ? variants[1] : fastest], GAIN_LIST];
  controls(parent, lists, (body, grid, step, left, right, gain) =>
    drawFrames(body, run, places.filter((place) => place.grid === grid && place.step === step), [left, right], gain));
}
