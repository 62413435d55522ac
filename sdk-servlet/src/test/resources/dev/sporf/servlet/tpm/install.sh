#!/bin/sh
# Fills the folder $1 with a small Debian that boots this host's systemd and is set up from deploy/linux-tpm/ as docs/guides/tpm.md says.
# $2 is the checkout, $3 the unpacked kernel and busybox packages, $4 a JDK.
set -eu
root=$1 deploy=$2/deploy/linux-tpm packages=$3 jdk=$4
cd "$root"
mkdir -p bin dev etc/ima etc/systemd/system etc/sysusers.d etc/tmpfiles.d home modules proc root run sys tmp usr/bin var/lib var/tmp

cp "$packages/bin/busybox" bin/
for module in virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci failover net_failover virtio_net; do
  find "$packages" -name "$module.ko" -exec cp {} modules/ \;
done
"$jdk/bin/jlink" --output jre --add-modules java.base,java.logging,java.management,java.naming,java.net.http,java.sql,java.xml,jdk.crypto.ec
ln -s /jre/bin/java usr/bin/java
systemd="/lib/systemd/systemd /usr/bin/systemd-tmpfiles"
# shellcheck disable=SC2046,SC2086 # These paths have no spaces.
cp -L --parents $systemd $(ldd $systemd jre/bin/java jre/lib/server/libjvm.so | grep -o '\s/\S*' | grep -E '^\s/(usr/)?lib' | sort -u) .

cp "$deploy/ima-policy" etc/ima/ima-policy
cp "$deploy/sporf.sysusers" etc/sysusers.d/sporf.conf
cp "$deploy/sporf.tmpfiles" etc/tmpfiles.d/sporf.conf
cp "$deploy/sporf-app.service" etc/systemd/system/
echo 'root:x:0:0::/root:/bin/sh' >etc/passwd
echo 'root:x:0:' >etc/group
systemd-sysusers --root="$root"
rm -f etc/*shadow*
echo 'ID=guest' >etc/os-release
echo '127.0.0.1 localhost' >etc/hosts
echo 0123456789abcdef0123456789abcdef >etc/machine-id

# There is no udev here, so a chgrp stands in for its rule.
cat >prepare <<'END'
for module in virtio virtio_ring virtio_pci_legacy_dev virtio_pci_modern_dev virtio_pci failover net_failover virtio_net; do
  insmod "/modules/$module.ko"
done
ip address add 10.0.2.15/24 dev eth0
ip link set eth0 up
chgrp tss /dev/tpmrm0
chmod 660 /dev/tpmrm0
/usr/bin/systemd-tmpfiles --create
for pcr in 0 1 2 3 4 5 6 7 8 9; do echo "PCR $pcr $(cat "/sys/class/tpm/tpm0/pcr-sha256/$pcr")"; done
END

cd etc/systemd/system
mkdir sporf-app.service.d
printf '[Service]\nStandardOutput=file:/dev/console\nRestart=no\nEnvironment=JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1\nExecStopPost=+/bin/busybox reboot -f\n' >sporf-app.service.d/guest.conf
printf '[Unit]\nWants=sporf-app.service shell.service\n' >default.target
printf '[Unit]\nDefaultDependencies=no\nWants=prepare.service\nAfter=prepare.service\n' >sysinit.target
printf '[Unit]\nDefaultDependencies=no\n[Service]\nType=oneshot\nExecStart=/bin/busybox sh /prepare\nStandardOutput=file:/dev/console\n' >prepare.service
printf '[Service]\nExecStart=/bin/busybox sh\nStandardInput=tty\n' >shell.service
chmod -R a+rX "$root"
