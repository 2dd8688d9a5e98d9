// Simple shapes and the one material that they share. Metres; X forward, Y left, Z up.
(function (viewer) {
  "use strict";

  // A painted ball of glossy plastic stands in for lights: one texture look-up a pixel keeps
  // software WebGL fast.
  function plasticMaterial() {
    const canvas = Object.assign(document.createElement("canvas"), { width: 128, height: 128 });
    const pen = canvas.getContext("2d", { willReadFrequently: true });
    const glow = (circles, stops) => {
      const gradient = pen.createRadialGradient(...circles);
      stops.forEach(([at, colour]) => gradient.addColorStop(at, colour));
      pen.fillStyle = gradient;
      pen.fillRect(0, 0, 128, 128);
    };
    glow([48, 38, 4, 62, 60, 70], [[0, "#fafafa"], [0.45, "#e9ebee"], [0.8, "#b9c0ca"], [1, "#858f9e"]]);
    glow([44, 36, 2, 44, 36, 15], [[0, "#ffffff"], [1, "#ffffff00"]]);
    const matcap = new THREE.CanvasTexture(canvas);
    matcap.colorSpace = THREE.SRGBColorSpace;
    return new THREE.MeshMatcapMaterial({ matcap, vertexColors: true });
  }

  let material;

  /** One mesh, so one draw call, from [geometry, colour] pairs. */
  function solid(...parts) {
    const painted = parts.map(([geometry, colour]) => {
      const rgb = new THREE.Color(colour).toArray();
      const colours = new Float32Array(3 * geometry.attributes.position.count).map((_, i) => rgb[i % 3]);
      geometry.deleteAttribute("uv").setAttribute("color", new THREE.BufferAttribute(colours, 3));
      return geometry.index ? geometry : THREE.mergeVertices(geometry);
    });
    material ??= plasticMaterial();
    return new THREE.Mesh(THREE.mergeGeometries(painted), material);
  }

  function ellipsoid(x, y, z, segments = 14) {
    return new THREE.SphereGeometry(1, segments, Math.round(segments * 0.65)).rotateX(Math.PI / 2).scale(x, y, z);
  }

  /** A smooth body of revolution about Z, through rising [z, radius] pairs. */
  function column(profile, segments = 20) {
    const curve = new THREE.SplineCurve(profile.map(([z, radius]) => new THREE.Vector2(radius, z)));
    return new THREE.LatheGeometry(curve.getPoints(2 * profile.length), segments).rotateX(Math.PI / 2);
  }

  /** The same about X, along which the arm's links lie. */
  const limb = (profile) => column(profile, 12).rotateY(Math.PI / 2);

  /** A thin rounded plate that faces +X. */
  function plate(width, height, corner, depth) {
    const outline = new THREE.Shape();
    [[1, 1], [-1, 1], [-1, -1], [1, -1]].forEach(([across, up], i) => {
      const from = (i * Math.PI) / 2;
      outline.absarc(across * (width / 2 - corner), up * (height / 2 - corner), corner, from, from + Math.PI / 2);
    });
    const geometry = new THREE.ExtrudeGeometry(outline, { depth, bevelEnabled: false, curveSegments: 3 });
    return geometry.rotateX(Math.PI / 2).rotateZ(Math.PI / 2);
  }

  /** A child frame of `parent`, at an offset. */
  function frame(parent, x = 0, y = 0, z = 0) {
    const child = new THREE.Group();
    child.position.set(x, y, z);
    parent.add(child);
    return child;
  }

  viewer.shapes = { solid, ellipsoid, column, limb, plate, frame };
})((window.CoSpeechViewer ??= {}));
