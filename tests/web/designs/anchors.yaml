permits: {"d b": 2}
stages:
  a: &a
    steps: [acquire: "d b", acquire: "d b"]
  b:
    <<: *a
load: [{stage: a, requests: 1}, {stage: b, requests: 1}]
