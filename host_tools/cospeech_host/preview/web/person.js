// A person as a stick figure.
(function (viewer) {
  "use strict";
  const { solid, ellipsoid } = viewer.shapes;

  const SKIN = "#ffc98f", SHIRT = "#f2994a", BONE_RADIUS_M = 0.019;
  const BALL_RADII_M = { Head: 0.07, Nose: 0.02, LeftWrist: 0.03, RightWrist: 0.03 };
  const BONES = [
    ["Pelvis", "Neck"], ["Neck", "Head"], ["Head", "Nose"],
    ...["Left", "Right"].flatMap((side) => [
      ["Neck", side + "Shoulder"], [side + "Shoulder", side + "Elbow"], [side + "Elbow", side + "Wrist"],
    ]),
  ];

  class Person {
    constructor() {
      const ball = (name) => {
        const radius = BALL_RADII_M[name] ?? 1.2 * BONE_RADIUS_M;
        return solid([ellipsoid(radius, radius, radius), name in BALL_RADII_M ? SKIN : SHIRT]);
      };
      this.balls = Object.fromEntries([...new Set(BONES.flat())].map((name) => [name, ball(name)]));
      this.bones = BONES.map(() => solid([new THREE.CylinderGeometry(BONE_RADIUS_M, BONE_RADIUS_M, 1, 10), SHIRT]));
      this.root = new THREE.Group().add(...Object.values(this.balls), ...this.bones);
      this.root.position.z = viewer.TORSO_HEIGHT_M;
    }

    /** `points` maps joint names to [x, y, z] in Pepper's torso frame. A NaN joint is hidden, with its bones. */
    pose(points) {
      for (const [name, ball] of Object.entries(this.balls)) {
        ball.visible = points[name].every(Number.isFinite);
        if (ball.visible) ball.position.fromArray(points[name]);
      }
      BONES.forEach((names, i) => {
        const [from, to] = names.map((name) => this.balls[name]), bone = this.bones[i];
        const along = to.position.clone().sub(from.position);
        bone.visible = from.visible && to.visible;
        bone.position.lerpVectors(from.position, to.position, 0.5);
        bone.scale.y = along.length();
        bone.quaternion.setFromUnitVectors(new THREE.Vector3(0, 1, 0), along.normalize());
      });
    }
  }

  viewer.Person = Person;
})(window.CoSpeechViewer);
