// Pairs the items of an old list with those of a new one.

/**
 * @template Item
 * @typedef {{old: Item | undefined, now: Item | undefined, isSame: boolean}} Pair
 */

const MOST_ALIGNED_PAIRS = 2e7;

/**
 * The places of a longest common subsequence; or nothing, if the lists are too long to search.
 * @param {string[]} old @param {string[]} now @returns {[number, number][]}
 */
function commonSubsequence(old, now) {
  const width = now.length + 1;
  if (old.length * width > MOST_ALIGNED_PAIRS) return [];
  const lengths = new Uint16Array((old.length + 1) * width);
  for (let i = old.length; i--;)
    for (let j = now.length; j--;)
      lengths[i * width + j] = old[i] === now[j] ? lengths[(i + 1) * width + j + 1] + 1
        : Math.max(lengths[(i + 1) * width + j], lengths[i * width + j + 1]);
  /** @type {[number, number][]} */
  const places = [];
  for (let i = 0, j = 0; i < old.length && j < now.length;) {
    if (old[i] === now[j]) places.push([i++, j++]);
    else if (lengths[(i + 1) * width + j] >= lengths[i * width + j + 1]) i++;
    else j++;
  }
  return places;
}

/**
 * Items that are not the same are paired in order, between those that are.
 * @template Item
 * @param {Item[]} old @param {Item[]} now @param {(item: Item) => string} keyOf
 * @returns {Pair<Item>[]}
 */
function align(old, now, keyOf) {
  const [oldKeys, newKeys] = [old.map(keyOf), now.map(keyOf)];
  let [start, tail] = [0, 0];
  const shorter = Math.min(old.length, now.length);
  while (start < shorter && oldKeys[start] === newKeys[start]) start++;
  while (start + tail < shorter && oldKeys[old.length - 1 - tail] === newKeys[now.length - 1 - tail]) tail++;
  const [oldEnd, newEnd] = [old.length - tail, now.length - tail];
  const anchors = commonSubsequence(oldKeys.slice(start, oldEnd), newKeys.slice(start, newEnd))
    .map(([i, j]) => [start + i, start + j]);

  const pairs = [];
  let [i, j] = [0, 0];
  for (const [toOld, toNew] of [...anchors, [oldEnd, newEnd], [old.length, now.length]])
    while (i < toOld || j < toNew) {
      const isSame = i < toOld && j < toNew && oldKeys[i] === newKeys[j];
      pairs.push({ old: i < toOld ? old[i++] : undefined, now: j < toNew ? now[j++] : undefined, isSame });
    }
  return pairs;
}
