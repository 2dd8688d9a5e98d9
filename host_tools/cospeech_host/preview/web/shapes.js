// Simple shapes and the one material that they share. Metres; X forward, Y left, Z up.
(function (viewer) {
  "use strict";

  // Plastic under a lamp that follows the camera. Without a graphics card, three's own
  // materials take several times as long to draw.
  const material = new THREE.RawShaderMaterial({
    vertexShader: `
      uniform mat4 modelViewMatrix, projectionMatrix;
      attribute vec3 position, normal, color;
      varying vec3 paint;
      void main() {
        vec3 facing = normalize((modelViewMatrix * vec4(normal, 0.0)).xyz);
        float lit = 0.5 + 0.5 * dot(facing, vec3(-0.36, 0.52, 0.77));
        paint = color * mix(vec3(0.47, 0.52, 0.6), vec3(1.0), lit * (0.55 + 0.45 * lit));
        gl_Position = projectionMatrix * (modelViewMatrix * vec4(position, 1.0));
      }`,
    fragmentShader: "precision mediump float; varying vec3 paint; void main() { gl_FragColor = vec4(paint, 1.0); }",
  });

  /** One mesh, so one draw call, from [geometry, colour] pairs. */
  function solid(...parts) {
    const painted = parts.map(([geometry, colour]) => {
      const rgb = new THREE.Color(colour).convertLinearToSRGB().toArray();
      const colours = new Float32Array(3 * geometry.attributes.position.count).map((_, i) => rgb[i % 3]);
      geometry.deleteAttribute("uv").setAttribute("color", new THREE.BufferAttribute(colours, 3));
      return geometry.index ? geometry : THREE.mergeVertices(geometry);
    });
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
