#!/usr/bin/env bash
# Installs the chart on a real API server. There is no node, so no pod runs.
# shellcheck source=deploy/check/common.sh
source "$(dirname "$0")/common.sh"
chart=$deploy/helm/fathom

etcd=http://127.0.0.1:$(free_port)
start etcd etcd --data-dir "$work/etcd" --listen-client-urls "$etcd" --advertise-client-urls "$etcd" \
  --listen-peer-urls http://127.0.0.1:0
openssl genrsa -out "$work/key" 2048
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >"$work/tokens"
port=$(free_port)
start apiserver kube-apiserver --etcd-servers "$etcd" --cert-dir "$work" --secure-port "$port" \
  --bind-address 127.0.0.1 --advertise-address 127.0.0.1 --endpoint-reconciler-type none \
  --service-cluster-ip-range 10.0.0.0/24 --token-auth-file "$work/tokens" --authorization-mode RBAC \
  --service-account-{key-file,signing-key-file}="$work/key" --service-account-issuer fathom

export KUBECONFIG=$work/config KUBECACHEDIR=$work/cache
eventually test -s "$work/apiserver.crt"
kubectl config set-cluster test --server "https://127.0.0.1:$port" --certificate-authority "$work/apiserver.crt"
kubectl config set-credentials admin --token "$token"
kubectl config set-context test --cluster test --user admin
kubectl config use-context test
eventually kubectl get --raw /readyz
kubectl apply --filename "$deploy/check/service-monitor-kind.yaml"
eventually kubectl get servicemonitors
kubectl label namespace default pod-security.kubernetes.io/warn=restricted

for values in "$chart/values.yaml" "$deploy/check/everything.yaml"; do
  helm lint --strict "$chart" --values "$values"
  helm template "$chart" --values "$values" |
    kubectl apply --dry-run=server --validate=strict --warnings-as-errors --filename -
  helm upgrade --install depth "$chart" --values "$values"
done
kubectl get {deployment,service,hpa,pdb,pvc,servicemonitor}/depth-fathom cronjob/depth-fathom-trainer \
  service/depth-fathom-http
echo "chart: installed and upgraded"
