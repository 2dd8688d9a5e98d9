// Pepper from simple shapes, on the maker's published joint offsets.
(function (viewer) {
  "use strict";
  const { solid, ellipsoid, column, limb, plate, frame } = viewer.shapes;

  const WHITE = "#ffffff", GREY = "#98a0aa", DARK = "#14181f", LED = "#4fc3f7", SCREEN = "#2380c4";
  const TORSO_HEIGHT_M = 0.82, HIP_BELOW_TORSO_M = 0.139;
  const SKULL = { x: 0.108, y: 0.114, z: 0.103, forward: 0.008, up: 0.113 };
  const FINGER_CURL_RAD = 1.0472, FINGER_TRAVEL_RAD = 0.8727, HAND_STEPS = 50;

  /** Move a point of the unit sphere onto the head, which narrows to a chin. */
  function ontoSkull(point, lift) {
    const jaw = Math.max(0, -point.z);
    point.set(point.x * SKULL.x + 0.026 * jaw * jaw, point.y * SKULL.y * (1 - 0.2 * jaw), point.z * SKULL.z);
    return point.multiplyScalar(lift).add(new THREE.Vector3(SKULL.forward, 0, SKULL.up));
  }

  function wrapped(geometry, place) {
    const positions = geometry.attributes.position, point = new THREE.Vector3();
    for (let i = 0; i < positions.count; i++) {
      positions.setXYZ(i, ...place(point.fromBufferAttribute(positions, i)));
    }
    const seamless = THREE.mergeVertices(geometry.deleteAttribute("uv").deleteAttribute("normal"), 1e-5);
    seamless.computeVertexNormals();
    return seamless;
  }

  /** An oval painted on the face. Centre and radii are in radii of the head; higher layers cover lower. */
  function feature(left, up, across, high, layer, slant = 0) {
    const oval = new THREE.RingGeometry(0, 1, across > 0.1 ? 16 : 8, across > 0.14 ? 2 : 1).scale(across, high, 1).rotateZ(slant).translate(left, up, 0);
    return wrapped(oval, (p) => ontoSkull(p.set(Math.sqrt(1 - p.x * p.x - p.y * p.y), p.x, p.y), 1 + 0.006 * layer));
  }

  function head() {
    const ear = (side, radius, out) =>
      new THREE.CylinderGeometry(radius, radius, 0.03, 16).translate(0, side * (0.1 + out), SKULL.up);
    return solid(
      [wrapped(ellipsoid(1, 1, 1, 24), (point) => ontoSkull(point, 1)), WHITE],
      [feature(0, -0.6, 0.125, 0.05, 1), DARK],
      [feature(0, -0.565, 0.135, 0.035, 2), WHITE],
      [feature(0, 0.5, 0.04, 0.055, 1), DARK],
      [feature(0, -0.33, 0.022, 0.016, 1), GREY],
      ...[1, -1].flatMap((side) => [
        [feature(side * 0.39, -0.04, 0.27, 0.235, 1, side * 0.2), "#39424e"],
        [feature(side * 0.38, -0.045, 0.228, 0.215, 2), "#dff4ff"],
        [feature(side * 0.37, -0.045, 0.185, 0.19, 3), LED],
        [feature(side * 0.365, -0.045, 0.15, 0.162, 4), DARK],
        [feature(side * 0.365 - 0.05, 0.02, 0.035, 0.038, 5), WHITE],
        [ear(side, 0.052, 0), WHITE],
        [ear(side, 0.042, 0.001), LED],
        [ear(side, 0.035, 0.002), GREY],
      ]),
    );
  }

  function chest() {
    const onTablet = (geometry, out) => geometry.translate(out, 0, 0).rotateY(-Math.PI / 6).translate(0.078, 0, 0.059);
    const shell = column([[-0.108, 0.066], [-0.07, 0.083], [0, 0.112], [0.07, 0.134], [0.115, 0.118], [0.142, 0.06], [0.146, 0]]);
    return solid(
      [shell.scale(0.78, 1, 1).translate(-0.036, 0, 0), WHITE],
      [column([[0.13, 0.042], [0.165, 0.03], [0.22, 0.034]], 12).translate(-0.036, 0, 0), GREY],
      [onTablet(plate(0.246, 0.175, 0.018, 0.013), 0), WHITE],
      [onTablet(plate(0.234, 0.163, 0.013, 0.002), 0.013), DARK],
      [onTablet(plate(0.208, 0.132, 0.003, 0.002), 0.0145), SCREEN],
    );
  }

  function lowerBody() {
    const leg = column([[0.16, 0.12], [0.25, 0.078], [0.34, 0.07], [0.46, 0.096], [0.57, 0.128], [0.635, 0.122], [0.672, 0.085], [0.676, 0]]);
    const skirt = column([[0.05, 0.2], [0.09, 0.205], [0.15, 0.175], [0.21, 0.11], [0.29, 0.06]]);
    // Two meshes, so that the base costs nothing while it is out of view.
    const base = solid(
      [skirt, WHITE],
      [column([[0.012, 0.185], [0.055, 0.198]]), GREY],
      ...[[0.09, 0.155], [0.09, -0.155], [-0.17, 0]].flatMap(([x, y]) => [
        [ellipsoid(0.095, 0.095, 0.075, 12).translate(x, y, 0.08), WHITE],
        [ellipsoid(0.09, 0.09, 0.04, 12).translate(x, y, 0.04), GREY],
      ]),
    );
    return base.add(solid(
      [leg.scale(0.85, 1, 1).translate(-0.012, 0, 0), WHITE],
      [ellipsoid(0.066, 0.074, 0.06).translate(-0.02, 0, 0.69), GREY],
    ));
  }

  /** A finger's bones, from `root`. Each knuckle curls about Y, towards the palm (-Z). */
  function finger(root, count, length, curl) {
    let knuckle = root;
    return Array.from({ length: count }, (_, i) => {
      knuckle = frame(knuckle, i ? length : 0);
      knuckle.rotation.y = curl;
      knuckle.updateWorldMatrix(true, false);
      const bone = new THREE.CapsuleGeometry(0.0085, length, 2, 6).rotateZ(Math.PI / 2).translate(length / 2, 0, 0);
      return [bone.applyMatrix4(knuckle.matrixWorld), i === count - 1 ? "#c3c9d1" : WHITE];
    });
  }

  function hand(side, opening) {
    const curl = FINGER_CURL_RAD - FINGER_TRAVEL_RAD * opening, wrist = new THREE.Group();
    const thumb = frame(wrist, 0.044, side * -0.03, -0.01);
    thumb.rotation.set(side * 0.9, 0.3, side * -0.8, "ZYX");
    return solid(
      [ellipsoid(0.046, 0.041, 0.02, 12).translate(0.052, 0, 0.004), WHITE],
      [ellipsoid(0.036, 0.033, 0.013, 8).translate(0.055, 0, -0.007), GREY],
      [ellipsoid(0.024, 0.023, 0.021, 8).translate(0.006, 0, 0), GREY],
      ...finger(thumb, 2, 0.022, curl),
      ...[[0.082, -0.027], [0.087, -0.008], [0.084, 0.011], [0.075, 0.029]].flatMap(([x, y]) => {
        const root = frame(wrist, x, side * y, 0.004);
        root.rotation.z = side * y * 3;
        return finger(root, 3, 0.018, curl);
      }),
    );
  }

  function arm(torso, side) {
    const shoulder = frame(torso, -0.057, side * 0.14974, 0.08682);
    const upperArm = limb([[-0.052, 0], [-0.04, 0.033], [-0.012, 0.052], [0.025, 0.052], [0.065, 0.045], [0.115, 0.041], [0.155, 0.035], [0.166, 0.02]]);
    shoulder.add(solid(
      [upperArm.rotateZ(side * 0.06).translate(0, side * 0.005, 0), WHITE],
      [ellipsoid(0.032, 0.032, 0.032, 10).translate(0.1812, side * 0.015, 0), GREY],
    ));
    const elbow = frame(shoulder, 0.1812, side * 0.015, 0.00013);
    elbow.add(solid([limb([[0.012, 0.018], [0.026, 0.036], [0.065, 0.039], [0.115, 0.031], [0.143, 0.025], [0.146, 0.012]]), WHITE]));
    const wrist = frame(elbow, 0.15);
    return { side, shoulder, elbow, wrist, hands: [] };
  }

  class Pepper {
    constructor() {
      this.root = new THREE.Group().add(lowerBody());
      this.hip = frame(this.root, 0, 0, TORSO_HEIGHT_M - HIP_BELOW_TORSO_M);
      this.torso = frame(this.hip, 0, 0, HIP_BELOW_TORSO_M).add(chest());
      this.head = frame(this.torso, -0.038, 0, 0.1699).add(head());
      this.arms = { L: arm(this.torso, 1), R: arm(this.torso, -1) };
    }

    /** `angles` maps NAOqi's names of all 15 joints to radians. */
    pose(angles) {
      // NAOqi measures the hip from the torso, so the torso turns the other way.
      this.hip.rotation.x = -angles.HipRoll;
      this.head.rotation.set(0, angles.HeadPitch, angles.HeadYaw, "ZYX");
      for (const [name, { side, shoulder, elbow, wrist, hands }] of Object.entries(this.arms)) {
        shoulder.rotation.set(0, angles[name + "ShoulderPitch"], angles[name + "ShoulderRoll"], "YZX");
        elbow.rotation.set(angles[name + "ElbowYaw"], -0.157079, angles[name + "ElbowRoll"], "YXZ");
        wrist.rotation.x = angles[name + "WristYaw"];
        // A mesh for each degree of opening draws much faster than one for each of 14 bones.
        const step = Math.round(HAND_STEPS * Math.max(0, Math.min(1, angles[name + "Hand"])));
        wrist.clear().add((hands[step] ??= hand(side, step / HAND_STEPS)));
      }
    }
  }

  Object.assign(viewer, { Pepper, TORSO_HEIGHT_M });
})(window.CoSpeechViewer);
