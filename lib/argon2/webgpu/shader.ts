// One slice of Argon2id (RFC 9106) in WGSL. A workgroup fills a lane, and its 32 invocations make
// the 32 calls of GB that a sweep over a block consists of. WGSL has no 64-bit integers, so a word
// is a vec2u with its low half first.

/** Returns the shader for a memory that is split over `buffers` bindings: lane n is in n % buffers. */
export function shaderSource(buffers: number): string {
  const forEachBuffer = (code: (i: number) => string) =>
    Array.from({ length: buffers }, (_, i) => code(i)).join("\n");

  return /* wgsl */ `
// "step" counts slices over all passes.
struct Slice { step: u32, passes: u32, lanes: u32, laneLength: u32 }

// An invocation's share of a block: the words id, id + 32, id + 64 and id + 96. Within a slice it
// reads back from storage only what it wrote itself, so storage needs no barrier.
alias Share = array<vec2u, 4>;

@group(0) @binding(0) var<uniform> slice: Slice;
${forEachBuffer((i) => `@group(0) @binding(${i + 1}) var<storage, read_write> memory${i}: array<vec2u>;`)}

var<workgroup> work: array<vec2u, 128>;
var<workgroup> addresses: array<vec2u, 128>;
var<workgroup> random: vec2u;
var<private> id: u32;

fn firstWord(lane: u32, column: u32) -> u32 {
  return (lane / ${buffers}u * slice.laneLength + column) * 128 + id;
}

fn load(lane: u32, column: u32) -> Share {
  let at = firstWord(lane, column);
  var share: Share;
  switch lane % ${buffers}u {
    ${forEachBuffer((i) => `case ${i}u { for (var i = 0u; i < 4; i++) { share[i] = memory${i}[at + 32 * i]; } }`)}
    default {}
  }
  return share;
}

fn store(lane: u32, column: u32, share: Share) {
  let at = firstWord(lane, column);
  switch lane % ${buffers}u {
    ${forEachBuffer((i) => `case ${i}u { for (var i = 0u; i < 4; i++) { memory${i}[at + 32 * i] = share[i]; } }`)}
    default {}
  }
}

fn xorShares(x: Share, y: Share) -> Share {
  return Share(x[0] ^ y[0], x[1] ^ y[1], x[2] ^ y[2], x[3] ^ y[3]);
}

fn add(a: vec2u, b: vec2u) -> vec2u {
  let low = a.x + b.x;
  return vec2u(low, a.y + b.y + u32(low < a.x));
}

// The whole product, from halves of 16 bits. No sum here can overflow.
fn multiply(a: u32, b: u32) -> vec2u {
  let first = (a >> 16) * (b & 0xffff) + (((a & 0xffff) * (b & 0xffff)) >> 16);
  let second = (a & 0xffff) * (b >> 16) + (first & 0xffff);
  return vec2u(a * b, (a >> 16) * (b >> 16) + (first >> 16) + (second >> 16));
}

// Section 3.6: a + b + 2 * trunc(a) * trunc(b).
fn addWords(a: vec2u, b: vec2u) -> vec2u {
  let product = multiply(a.x, b.x);
  return add(add(a, b), add(product, product));
}

// Rotates right by 1 to 31 bits. Swapping the halves first adds 32.
fn rotate(x: vec2u, bits: u32) -> vec2u {
  return (x >> vec2u(bits)) | (x.yx << vec2u(32 - bits));
}

// Section 3.6: one call of GB, straight or diagonal, in a row or in a pair of columns.
fn sweep(columns: bool, diagonal: u32) {
  let part = vec4u(0, 1, 2, 3);
  let inRound = part * 4 + (id + diagonal * part) % 4;
  let at = select(id / 4 * 16 + inRound, inRound / 2 * 16 + id / 4 * 2 + inRound % 2, columns);
  workgroupBarrier();
  var a = work[at.x]; var b = work[at.y]; var c = work[at.z]; var d = work[at.w];
  a = addWords(a, b); d = (d ^ a).yx;
  c = addWords(c, d); b = rotate(b ^ c, 24);
  a = addWords(a, b); d = rotate(d ^ a, 16);
  c = addWords(c, d); b = rotate((b ^ c).yx, 31);
  work[at.x] = a; work[at.y] = b; work[at.z] = c; work[at.w] = d;
}

// Section 3.5: G(X, Y), given R = X xor Y.
fn compress(r: Share) -> Share {
  for (var i = 0u; i < 4; i++) { work[id + 32 * i] = r[i]; }
  sweep(false, 0); sweep(false, 1); sweep(true, 0); sweep(true, 1);
  workgroupBarrier();
  return xorShares(r, Share(work[id], work[id + 32], work[id + 64], work[id + 96]));
}

// Section 3.4.1.2: J1 and J2 for 128 blocks of the first half of the first pass.
fn makeAddresses(lane: u32, index: u32) {
  var fields = array(0, lane, slice.step, slice.lanes * slice.laneLength, slice.passes, 2, index / 128 + 1, 0);
  var input: Share;
  input[0].x = fields[min(id, 7)];
  let output = compress(compress(input));
  for (var i = 0u; i < 4; i++) { addresses[id + 32 * i] = output[i]; }
}

// Section 3.4.2: the block that J1 and J2 point to.
fn loadReference(j: vec2u, lane: u32, index: u32) -> Share {
  let segment = slice.laneLength / 4;
  let otherLane = select(j.y % slice.lanes, lane, slice.step == 0);
  let finished = min(slice.step, 3);
  let area = finished * segment + select(0 - u32(index == 0), index - 1, otherLane == lane);
  let back = multiply(area, multiply(j.x, j.x).y).y;
  return load(otherLane, ((slice.step - finished) % 4 * segment + area - 1 - back) % slice.laneLength);
}

@compute @workgroup_size(32)
fn fill(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) invocation: u32) {
  id = invocation;
  let lane = group.x;
  let segment = slice.laneLength / 4;
  let offset = slice.step % 4 * segment;
  let start = select(0u, 2u, slice.step == 0);
  var block = load(lane, (offset + start + slice.laneLength - 1) % slice.laneLength);

  for (var index = start; index < segment; index++) {
    let independent = slice.step < 2;
    if independent && (index == start || index % 128 == 0) { makeAddresses(lane, index); }
    if id == 0 { random = block[0]; }
    workgroupBarrier();
    let j = select(random, addresses[index % 128], independent);
    block = compress(xorShares(block, loadReference(j, lane, index)));
    if slice.step >= 4 { block = xorShares(block, load(lane, offset + index)); }
    store(lane, offset + index, block);
  }
}`;
}
