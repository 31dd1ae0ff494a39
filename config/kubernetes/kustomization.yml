# kubectl apply -k config/kubernetes
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: hca-exporter
resources:
  - namespace.yml
  - daemonset.yml
  - podmonitor.yml
images:
  # There is no public image. Push the release's to your registry, and name it here.
  - name: hca-exporter
    newName: registry.example.invalid/hca-exporter
# To see which pods use each adapter:
# patches:
#   - path: workloads.patch.yml
