"use strict";
// Two frames under a wipe, and their difference.

let pictures;

async function loadPixels(id) {
  pictures ??= JSON.parse(document.getElementById("pictures").textContent);
  const image = new Image();
  await new Promise((onload, onerror) =>
    Object.assign(image, { onload, onerror, src: `data:image/png;base64,${pictures[id]}` }));
  const context = element("canvas", { width: image.width, height: image.height }).getContext("2d");
  context.drawImage(image, 0, 0);
  return context.getImageData(0, 0, image.width, image.height);
}

function drawWipe(canvas, left, right, share) {
  const context = canvas.getContext("2d");
  const edge = Math.round(share * canvas.width);
  context.putImageData(right, 0, 0);
  context.putImageData(left, 0, 0, 0, 0, edge, canvas.height);
  context.fillStyle = "#fff";
  context.fillRect(edge - 1, 0, 2, canvas.height);
}

function drawDifference(canvas, left, right) {
  const difference = new ImageData(left.width, left.height);
  difference.data.set(left.data.map((value, i) => (i % 4 === 3 ? 255 : 8 * Math.abs(value - right.data[i]))));
  canvas.getContext("2d").putImageData(difference, 0, 0);
}

async function drawPair(body, places) {
  const [wipe, difference] = [element("canvas", { id: "wipe" }), element("canvas", { id: "difference" })];
  const slider = element("input", { type: "range", min: 0, max: 1, step: "any", value: 0.5 });
  const figure = (canvas, ...caption) => element("figure", {}, canvas, element("figcaption", {}, ...caption));
  body.append(element("div", { className: "frames" },
    figure(wipe, element("label", {}, `${places[0].variant} | ${places[1].variant}`, slider)),
    figure(difference, "Their difference, eight times as bright")));

  const [left, right] = await Promise.all(places.map((place) => loadPixels(place.picture)));
  for (const canvas of [wipe, difference]) Object.assign(canvas, { width: left.width, height: left.height });
  slider.oninput = () => drawWipe(wipe, left, right, slider.value);
  wipe.onpointermove = (event) => drawWipe(wipe, left, right, (slider.value = event.offsetX / wipe.clientWidth));
  slider.oninput();
  drawDifference(difference, left, right);
}

function showFrames(run) {
  const { places, shrink, omitted } = run.frames;
  const parent = section("Frames", [
    places[0].grid ? "The flow is chaotic, so late frames of two correct variants differ." : "A step is a 2D output.",
    shrink > 1 ? "Shown at half size; the run folder has them in full." : "",
    omitted > 0 ? `${omitted} frames were left out to keep this file small.` : "",
  ].join(" "));
  const [grids, steps, variants] = ["grid", "step", "variant"].map((key) => distinct(places.map((place) => place[key])));
  steps.sort((a, b) => a - b);
  const lists = [["Grid", grids], ["Step", steps, steps[Math.floor(steps.length / 2)]], ["Left", variants],
    ["Right", variants, run.fastestAt(grids[0])?.variant]];
  controls(parent, lists, (body, grid, step, ...names) => {
    const pair = names.map((name) => places.find((place) => place.grid === grid && place.step === step && place.variant === name));
    if (pair.every(Boolean)) drawPair(body, pair);
    else body.append(faint("One of these variants has no such frame."));
  });
}
