// Plays the skeletons that animation.py packs, with a cursor in step on the plots.
"use strict";

const CAMERA_S = 0.5; // a close-up follows the mean pose over this long either way, so it does not shake

function unpack(track) {
  const bytes = (text) => Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
  const headers = new Float32Array(bytes(track.headers).buffer); // time, x, y and size for each frame
  const times = headers.filter((_, index) => index % 4 === 0);
  return { ...track, headers, times, points: bytes(track.points) };
}

// The index of the first time at or after `time`.
function search(times, time) {
  let [low, high] = [0, times.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (times[middle] < time) low = middle + 1;
    else high = middle;
  }
  return low;
}

// The frame nearest to `time`, or null where the track is lost.
function frameAt({ times }, time, hold) {
  const after = Math.min(search(times, time), times.length - 1);
  const frame = after > 0 && time - times[after - 1] < times[after] - time ? after - 1 : after;
  return Math.abs(times[frame] - time) <= hold ? frame : null;
}

function pose(track, frame, levels) {
  const [x, y, size] = track.headers.subarray(4 * frame + 1);
  const count = track.points.length / track.times.length / 2;
  return Array.from({ length: count }, (_, point) => {
    const [across, down] = track.points.subarray(2 * (frame * count + point));
    return across > levels ? null : [x + (across / levels - 0.5) * size, y + (down / levels - 0.5) * size];
  });
}

function following(track, frame, room) {
  const time = track.times[frame];
  const [first, end] = [search(track.times, time - CAMERA_S), search(track.times, time + CAMERA_S)];
  const mean = (field) => {
    let sum = 0;
    for (let index = first; index < end; index++) sum += track.headers[4 * index + field];
    return sum / (end - first);
  };
  return { x: mean(1), y: mean(2), width: mean(3) * room, height: mean(3) * room };
}

function start(data) {
  const tracks = data.tracks.map(unpack);
  const [player, scrubber, button, speed, clock] = ["player", "scrubber", "play", "speed", "clock"].map((id) =>
    document.getElementById(id),
  );
  const canvases = player.querySelectorAll("canvas");
  const plots = document.querySelectorAll("#signals .axes");
  const style = getComputedStyle(player);
  const colour = (name) => style.getPropertyValue(`--${name}`);
  const scene = { x: data.width / 2, y: data.height / 2, width: data.width, height: data.height };
  let now = data.poster;
  let request = null;

  function paint(canvas) {
    const { clientWidth: width, clientHeight: height } = canvas;
    canvas.width = width * devicePixelRatio;
    canvas.height = height * devicePixelRatio;
    const pen = canvas.getContext("2d");
    pen.scale(devicePixelRatio, devicePixelRatio);
    Object.assign(pen, { lineCap: "round", textAlign: "center", font: `12px ${style.fontFamily}` });
    const followed = canvas.dataset.tracks?.split(" ").map((index) => tracks[index]);
    if (!followed) {
      const zoom = Math.min(width / scene.width, height / scene.height);
      const [wide, high] = [scene.width * zoom, scene.height * zoom];
      pen.fillStyle = "white"; // shows where a portrait video's frame ends
      pen.fillRect((width - wide) / 2, (height - high) / 2, wide, high);
    }
    let empty = true;
    for (const track of followed ?? tracks) {
      const frame = frameAt(track, now - data.start, data.hold);
      if (frame === null) continue;
      empty = false;
      const view = followed ? following(track, frame, data.room) : scene;
      const zoom = Math.min(width / view.width, height / view.height);
      const place = ([x, y]) => [(x - view.x) * zoom + width / 2, (y - view.y) * zoom + height / 2];
      const points = pose(track, frame, data.levels).map((point) => point && place(point));
      pen.lineWidth = track.picked ? 2.5 : 1.4;
      for (const [side, bones] of Object.entries(track.bones)) {
        pen.strokeStyle = colour(track.picked ? side : "other");
        pen.beginPath();
        for (const [a, b] of bones.filter((ends) => ends.every((end) => points[end]))) {
          pen.moveTo(points[a][0] + 0.01, points[a][1]); // a canvas drops a line of no length, such as a dot
          pen.lineTo(...points[b]);
        }
        pen.stroke();
      }
      if (followed) break;
      const label = track.picked ? `${track.name} (measured)` : track.name;
      const half = pen.measureText(label).width / 2 + 2;
      const [x] = place(track.headers.subarray(4 * frame + 1));
      const top = Math.min(...points.filter(Boolean).map(([, y]) => y));
      pen.fillStyle = colour(track.picked ? "ink" : "muted");
      pen.fillText(label, Math.min(Math.max(x, half), width - half), Math.max(top - 6, 13));
    }
    if (empty) {
      pen.fillStyle = colour("muted");
      pen.fillText("Not tracked here", width / 2, height / 2);
    }
  }

  function show(time) {
    now = Math.min(Math.max(time, data.start), data.end);
    canvases.forEach(paint);
    scrubber.value = now;
    clock.textContent = `${now.toFixed(2)} s`;
    // A screen reader would read out every frame.
    if (request === null) scrubber.setAttribute("aria-valuetext", `${now.toFixed(2)} seconds`);
    for (const plot of plots) {
      const share = (now - plot.dataset.low) / (plot.dataset.high - plot.dataset.low);
      const cursor = plot.querySelector(".cursor");
      const inside = share >= 0 && share <= 1;
      cursor.setAttribute("visibility", inside ? "visible" : "hidden");
      if (inside) for (const end of ["x1", "x2"]) cursor.setAttribute(end, `${100 * share}%`);
    }
  }

  function pause() {
    cancelAnimationFrame(request);
    request = null;
    button.textContent = "Play";
    show(now);
  }

  function play() {
    if (now >= data.end) now = data.start;
    button.textContent = "Pause";
    let before;
    request = requestAnimationFrame(function tick(milliseconds) {
      request = requestAnimationFrame(tick);
      show(now + ((milliseconds - (before ?? milliseconds)) / 1000) * speed.value);
      before = milliseconds;
      if (now >= data.end) pause();
    });
  }

  // The time of anyone's next frame in a direction of 1 or -1.
  function step(direction) {
    const beyond = now - data.start + direction * 0.002;
    const next = tracks.map(({ times }) => times[search(times, beyond) - (direction < 0)] ?? direction * Infinity);
    return data.start + (direction > 0 ? Math.min(...next) : Math.max(...next));
  }

  const toggle = () => (request === null ? play() : pause());
  for (const target of [button, ...canvases]) target.addEventListener("click", toggle);
  scrubber.addEventListener("input", () => show(scrubber.valueAsNumber));
  scrubber.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (event.altKey || event.metaKey || !(direction || event.key === " ")) return;
    event.preventDefault();
    if (!direction) return toggle();
    now = event.shiftKey ? now + direction : step(direction);
    pause();
  });
  for (const plot of plots) {
    plot.addEventListener("click", (event) => {
      const box = plot.querySelector(".border").getBoundingClientRect();
      const [low, high] = [Number(plot.dataset.low), Number(plot.dataset.high)];
      show(low + ((event.clientX - box.left) / box.width) * (high - low));
    });
  }
  document.body.classList.add("playable");
  new ResizeObserver(() => show(now)).observe(player);
  show(now);
}

const packed = document.getElementById("animation");
if (packed) start(JSON.parse(packed.textContent));
