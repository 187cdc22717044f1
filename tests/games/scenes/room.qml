// Qt Quick 3D draws into a texture, which Qt Quick then lays out with its 2D items, ordered by depth.
import QtQuick
import QtQuick3D

Window {
    width: 640
    height: 480
    visible: true

    View3D {
        anchors.fill: parent
        environment: SceneEnvironment { backgroundMode: SceneEnvironment.Color; clearColor: "skyblue" }
        PerspectiveCamera { position: Qt.vector3d(0, 120, 400) }
        DirectionalLight { eulerRotation: Qt.vector3d(-50, -30, 0); castsShadow: true }
        Model {
            source: "#Rectangle"
            eulerRotation.x: -90
            scale: Qt.vector3d(12, 12, 1)
            materials: PrincipledMaterial { baseColor: "darkseagreen" }
        }
        Model {
            source: "#Cube"
            y: 70
            materials: PrincipledMaterial { baseColor: "tomato" }
            // Qt draws only while something changes.
            NumberAnimation on eulerRotation.y { to: 360; duration: 60000; loops: Animation.Infinite }
        }
    }

    Rectangle {
        x: 20
        y: 20
        width: 160
        height: 40
        color: "navy"
        Text { anchors.centerIn: parent; color: "white"; text: "Score 120" }
    }
}
