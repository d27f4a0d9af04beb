# Make the Secret first; see docs/fleet-deploy.md. Then: kubectl apply -k deploy/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - config.yaml
  - redis.yaml
  - workers.yaml
images:
  - name: lifeguard
    newName: lifeguard  # where you pushed the image
    newTag: 0.2.0
